/* Table fits on simulated tables. */
#include "base/text.h"
#include "sgd/link_profile.h"
#include "sweep/experiment.h"

#define TABLE_KEYS "link|inputs|dim|samples|label-noise|direction"
#define FIT_KEYS "method|family|screen|step"

enum { COSINE, ERROR, R2, P_VALUE, RECOVERED };

static const Measure measures[] = {{"cosine", MEASURE_PLAIN},
                                   {"error", MEASURE_PLAIN},
                                   {"r2", MEASURE_PLAIN},
                                   {"p_value", MEASURE_PLAIN},
                                   {"recovered", MEASURE_SHARE}};

static const double recovered_cosine = 0.95;

static planted_status set_options(Batch *batch) {
    TRY(batch_options(batch, 0, planted_index_simulate_options_create(), TABLE_KEYS));
    TRY(batch_options(batch, 1, planted_index_options_create(), FIT_KEYS));
    const char *known = cell_value(batch->sweep, batch->cell, "known-link"),
               *link = planted_options_get(batch->options[0], "link");
    if (known && text_choice("true|false", known) < 0)
        return BAD_CALL(batch->error, "\"known-link\" takes true or false, not '%s'", known);
    if (link && (text_is(known, "true") || option_is(batch->options[1], "method", "sgd")))
        TRY(planted_options_set(batch->options[1], "link", link, batch->error));
    return options_check(batch->options[1], batch->options[1]->table, batch->error);
}

static planted_status prepare(Sweep *sweep, Cell *cell, Batch *batch) {
    (void)sweep;
    TRY(set_options(batch));
    const double rows = option_number(batch->options[0], "samples"),
                 dim = option_number(batch->options[0], "dim");
    cell->cost = 1e5 + 100 * fmin(rows, 5000) * (dim + 20) + 20 * rows * dim;
    cell->block = 1;
    TRY(planted_options_set(batch->options[0], "samples", "1", batch->error));
    return planted_index_simulate(batch->options[0], &batch->results[0], batch->error);
}

static planted_status run(Batch *batch) {
    TRY(set_options(batch));
    TRY(planted_index_simulate(batch->options[0], &batch->results[0], batch->error));
    const planted_matrix data = planted_result_matrix(batch->results[0], "data");
    const char **names = NEW(&batch->arena, const char *, data.columns);
    TRY(arena_check(&batch->arena, batch->error));
    names[data.columns - 1] = "y";
    TRY(planted_table_create(data.rows, &batch->table, batch->error));
    TRY(planted_table_add_numbers(batch->table, names, &data, batch->error));
    TRY(planted_options_set(batch->options[1], "target", "y", batch->error));
    TRY(planted_index_fit(batch->table, batch->options[1], NULL, &batch->results[1], batch->error));
    const planted_result *fit = batch->results[1];
    if (planted_result_matrix(fit, "direction").columns != data.columns - 1)
        return BAD_DATA(batch->error, "some of the table's columns were set aside");
    double *row = batch->rows;
    row[COSINE] =
        cosine_with(fit, "direction", planted_result_vector(batch->results[0], "truth", NULL));
    row[ERROR] = sqrt(2 - 2 * row[COSINE]);
    row[R2] = planted_result_number(fit, "r2");
    row[P_VALUE] = planted_result_number(fit, "p_value");
    row[RECOVERED] = row[COSINE] >= recovered_cosine;
    return PLANTED_OK;
}

/* The Cramer-Rao bound: each tangent direction gets the information samples E[phi'^2] / noise^2. */
static planted_status predict(Batch *batch) {
    TRY(set_options(batch));
    const planted_options *options = batch->options[0];
    const int64_t dim = option_integer(options, "dim");
    Link link;
    Law law;
    LinkProfile profile;
    TRY(link_parse(planted_options_get(options, "link"), dim, &link, batch->error));
    TRY(law_parse(planted_options_get(options, "inputs"), dim, &law, batch->error));
    if (option_number(options, "label-noise") == 0 ||
        profile_link(&link, &link, &law, &profile, NULL) != PLANTED_OK)
        return PLANTED_OK;
    const double tangent = (double)(dim - 1) * square(option_number(options, "label-noise")) /
                           (option_number(options, "samples") * profile.slope_energy);
    batch->rows[COSINE] = 1 / sqrt(1 + tangent);
    batch->rows[ERROR] = sqrt(2 - 2 * batch->rows[COSINE]);
    return PLANTED_OK;
}

const Experiment index_experiment = {"index",  TABLE_KEYS "|" FIT_KEYS "|known-link",
                                     measures, COUNT_OF(measures),
                                     "cosine", "recovered",
                                     prepare,  run,
                                     predict};
