#include "regression/model/inputs.h"

#include "base/missing_codes.h"

/* How far past the fitted range, as a share of it, an input may lie without a warning. It is a
 * convention: new rows often pass the old extremes a little. */
static const double input_slack = 0.05;

/* Prefers the same text, then one that differs in letter case or spacing, then the same number. */
static double level_of(const ModelInput *input, const double *numbers, const char *text) {
    for (int32_t k = 0; k < input->level_count; k++)
        if (text_is(text, input->levels[k])) return k;
    for (int32_t k = 0; k < input->level_count; k++)
        if (text_alike(text, input->levels[k])) return k;
    const double number = level_number(text, NULL);
    for (int32_t k = 0; k < input->level_count; k++)
        if (number == numbers[k]) return k;
    return NAN;
}

planted_status bind_input(const Job *job, const planted_table *table, const ModelInput *input,
                          Binding *binding) {
    const Column *column = NULL;
    TRY(table_find(table, input->name, &column, job->error));
    if (input->level_count == 0) TRY(column_refuse_words(table, column, INFINITY, job->error));
    double *of_code = NEW(job->scratch, double, column->level_count + input->level_count),
           *numbers = of_code + column->level_count;
    TRY(job_memory(job));
    for (int32_t k = 0; k < input->level_count; k++)
        numbers[k] = level_number(input->levels[k], NULL);
    bool is_limit = false;
    for (int32_t code = 0; code < column->level_count; code++)
        of_code[code] = input->level_count ? level_of(input, numbers, column->levels[code])
                                           : level_number(column->levels[code], &is_limit);
    *binding = (Binding){input, column, column->codes ? of_code : NULL, numbers};
    return PLANTED_OK;
}

planted_status claim_column(const Job *job, const Binding *binding, const char *target,
                            const char **claim) {
    const char *name = binding->input->name, *found = binding->column->name,
               *rival = *claim                   ? *claim
                        : text_is(target, found) ? target
                                                 : name;
    *claim = name;
    if (text_is(rival, name)) return PLANTED_OK;
    return BAD_DATA(job->error,
                    "the model tells '%.60s' from '%.60s', but the table has only '%.60s'", rival,
                    name, found);
}

/* A usual code for a missing value, far from all that the model was fitted to. */
static bool is_code(const ModelInput *input, double cell) {
    return (cell < input->low || cell > input->high) && is_usual_code(cell) &&
           stands_apart(cell, input->low, input->high);
}

double bound_cell(const Binding *b, int64_t row) {
    const double cell = column_cell(b->column, row);
    if (isnan(cell)) return cell;
    if (b->of_code) return b->of_code[(int32_t)cell];
    for (int32_t k = 0; k < b->input->level_count; k++)
        if (cell == b->numbers[k]) return k;
    return b->input->level_count ? NAN : cell;
}

static planted_status add_numbers(const Job *job, const planted_table *table, const Binding *b,
                                  double *sums, double *extrapolated) {
    const ModelInput *input = b->input;
    const double slack = input_slack * (input->high - input->low);
    int64_t outside = 0, coded = 0;
    double code = 0;
    for (int64_t i = 0; i < table->rows; i++) {
        const double cell = bound_cell(b, i);
        if (isinf(cell))
            return BAD_DATA(job->error, "column '%s' is infinite in %s", b->column->name,
                            table_row_name(table, i).text);
        if (is_code(input, cell)) {
            sums[i] = NAN;
            code = cell;
            coded++;
            continue;
        }
        sums[i] += input->slope * input_gap(input, cell);
        if (!(cell < input->low - slack || cell > input->high + slack)) continue;
        extrapolated[i] = 1;
        outside++;
    }
    if (coded)
        result_warn(job->result,
                    "in %" PRId64
                    " of the rows, '%s' holds %.9g, which is taken as a missing value",
                    coded, input->name, code);
    if (outside)
        result_warn(job->result,
                    "extrapolation: in %" PRId64
                    " of the rows, '%s' lies outside the fitted range %.4g to %.4g",
                    outside, input->name, input->low, input->high);
    return PLANTED_OK;
}

planted_status add_input(const Job *job, const planted_table *table, const Binding *b, double *sums,
                         double *extrapolated, bool *unseen) {
    const Column *column = b->column;
    int64_t unknown = 0, first = 0;
    if (b->input->level_count == 0) return add_numbers(job, table, b, sums, extrapolated);
    for (int64_t i = 0; i < table->rows; i++) {
        const double level = bound_cell(b, i);
        const bool is_unknown = isnan(level) && !isnan(column_cell(column, i));
        if (is_unknown && unknown++ == 0) first = i;
        if (is_unknown && unseen)
            unseen[i] = true;
        else
            sums[i] += isnan(level) ? level : b->input->effects[(int32_t)level];
    }
    if (unknown)
        result_warn(
            job->result,
            "in %" PRId64
            " of the rows, '%s' has a level that the model has not seen, such as '%.60s' in %s%s",
            unknown, b->input->name,
            column->codes ? column->levels[column->codes[first]]
                          : number_text(column_cell(column, first)).text,
            table_row_name(table, first).text, unseen ? "; it is given the average effect" : "");
    return PLANTED_OK;
}
