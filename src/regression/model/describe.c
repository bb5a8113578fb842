#include "regression/model/describe.h"

#include "linalg/dense.h"

/* A covariance of this side takes about half a megabyte of the model's file. A wider model has only
 * the mean error at each index. */
enum { COVARIANCE_SIZE_MAX = 200 };

/* A new exposure is no extrapolation, so an offset has this range. */
static const double unbounded = 1e30;

typedef struct {
    const Design *design;
    const FitSummary *fit;
    Arena *arena;
    const TermSummary *source; /* the term in hand */
    /* A row for each of the model's numbers so far, with its derivatives in the fit's. It is NULL
     * if no covariance is kept. */
    double *derivatives;
    int64_t count;
} Describer;

/* The part of the terms from `first` to `end` where the column has this level, or with -1 its
 * slope. */
static double add_number(Describer *d, int64_t first, int64_t end, int32_t level) {
    const FitSummary *fit = d->fit;
    double number = 0;
    for (int64_t j = first; j < end; j++) {
        const double factor =
            level < 0 ? 1 : (d->design->terms[j].level == level) - d->source->centers[j];
        number += d->source->slopes[j] * factor;
        if (d->derivatives && d->count < COVARIANCE_SIZE_MAX)
            d->derivatives[d->count * fit->covariance->size + fit->covariance->curve_size + j] =
                factor / fit->scales[j];
    }
    d->count++;
    return number;
}

/* A factor keeps every level that the fit saw. Those without a term have the baseline's effect. */
static void describe_factor(Describer *d, int64_t first, int64_t end, ModelInput *input) {
    const Column *column = d->design->terms[first].column;
    bool *seen = NEW(d->arena, bool, column->level_count);
    input->levels = NEW(d->arena, const char *, column->level_count);
    input->effects = NEW(d->arena, double, column->level_count);
    if (d->arena->exhausted) return;
    for (int64_t i = 0; i < d->design->rows; i++)
        seen[column->codes[d->design->table_rows[i]]] = true;
    for (int32_t level = 0; level < column->level_count; level++) {
        if (!seen[level]) continue;
        input->effects[input->level_count] = add_number(d, first, end, level);
        input->levels[input->level_count++] = arena_print(d->arena, "%s", column->levels[level]);
    }
}

/* A column with no weight is left out, so that a table to predict need not have it. */
static void describe_inputs(Describer *d, int64_t from, int64_t to, ModelTerm *term) {
    term->inputs = NEW(d->arena, ModelInput, to - from + 1);
    for (int64_t first = from, end = 0; term->inputs && first < to; first = end) {
        const Term *source = d->design->terms + first;
        bool is_used = from < d->design->linear_width;
        end = column_end(d->design, first);
        for (int64_t j = first; j < end; j++)
            is_used |= d->source->slopes[j] != 0;
        if (!is_used) continue;
        ModelInput *input = &term->inputs[term->input_count++];
        *input = (ModelInput){.name = arena_print(d->arena, "%s", source->column->name),
                              .center = d->source->centers[first],
                              .low = source->low,
                              .high = source->high};
        if (d->source->logarithms) input->logarithm = d->source->logarithms[first];
        if (source->level >= 0)
            describe_factor(d, first, end, input);
        else
            input->slope = add_number(d, first, end, -1);
    }
}

static planted_status map_covariance(const Job *job, const Describer *d, planted_model *model) {
    const Covariance *c = d->fit->covariance;
    const int64_t size = d->count;
    double *half = NEW(job->scratch, double, size * c->size),
           *matrix = model->covariance = NEW(&model->arena, double, size *size);
    TRY(job_memory(job));
    TRY(arena_check(&model->arena, job->error));
    for (int64_t i = 0; i < c->curve_size; i++)
        d->derivatives[i * c->size + i] = 1;
    matrix_product(size, c->size, c->size, 1, d->derivatives, AS_IS, c->matrix, AS_IS, 0, half);
    matrix_product(size, size, c->size, 1, half, AS_IS, d->derivatives, TRANSPOSED, 0, matrix);
    for (int64_t i = 0; i < size; i++) /* a file keeps only the lower triangle */
        for (int64_t j = 0; j < i; j++)
            matrix[j * size + i] = matrix[i * size + j];
    return PLANTED_OK;
}

planted_status describe_terms(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model) {
    const Covariance *c = fit->covariance;
    const bool is_binary = family_traits(model->family).is_binary;
    Describer d = {design, fit, &model->arena, fit->terms, .count = curve_size(&fit->terms->curve)};
    model->has_no_intervals = is_binary && (!c || c->size == c->curve_size);
    if (is_binary && !model->has_no_intervals && c->size <= COVARIANCE_SIZE_MAX)
        d.derivatives = NEW(job->scratch, double, COVARIANCE_SIZE_MAX * c->size);
    TRY(job_memory(job));
    model->target = arena_print(d.arena, "%s", design->target->name);
    if (design->success_level >= 0)
        model->success = arena_print(d.arena, "%s", design->target->levels[design->success_level]);
    for (ModelTerm *term = model->terms; term < model->terms + fit->term_count;
         term++, d.source++) {
        term->has_link = true;
        term->curve = d.source->curve;
        describe_inputs(&d, design->linear_width, design->width, term);
        model->has_logarithms |= d.source->logarithms != NULL;
    }
    model->term_count = fit->term_count + (design->linear_width || design->offset);
    ModelTerm *linear = model->terms + fit->term_count;
    d.source = fit->terms;
    describe_inputs(&d, 0, design->linear_width, linear);
    TRY(arena_check(d.arena, job->error));
    if (design->offset) {
        linear->inputs[linear->input_count++] =
            (ModelInput){arena_print(d.arena, "%s", design->offset->name), fit->offset_center, 1,
                         .low = -unbounded, .high = unbounded};
        d.count++;
    }
    if (d.derivatives && d.count <= COVARIANCE_SIZE_MAX) TRY(map_covariance(job, &d, model));
    return arena_check(d.arena, job->error);
}
