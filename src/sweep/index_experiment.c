/* Table fits on simulated tables. */
#include "base/text.h"
#include "regression/schemas.h"
#include "sgd/link_profile.h"
#include "sgd/schemas.h"
#include "sweep/experiment.h"

enum { COSINE, ERROR, R2, P_VALUE, RECOVERED };

static const Measure measures[] = {{"cosine", MEASURE_PLAIN},
                                   {"error", MEASURE_PLAIN},
                                   {"r2", MEASURE_PLAIN},
                                   {"p_value", MEASURE_PLAIN},
                                   {"recovered", MEASURE_SHARE}};

/* A convention: the fitted index then has 90% of the true one's variance. */
static const double recovered_cosine = 0.95;

static planted_status set_options(Batch *batch) {
    TRY(batch_options(batch, 0, &index_simulate_schema));
    TRY(batch_options(batch, 1, &index_schema));
    const char *known = cell_value(batch->sweep, batch->cell, "known-link"),
               *link = index_simulate_options(batch->options[0])->link;
    if (known && text_choice("true|false", known) < 0)
        return BAD_CALL(batch->error, "\"known-link\" takes true or false, not '%s'", known);
    if (link && (text_is(known, "true") || index_options(batch->options[1])->method == INDEX_SGD))
        TRY(option_set(batch->options[1], FIELD(IndexOptions, link), link, batch->error));
    TRY(option_set(batch->options[1], FIELD(IndexOptions, target), "y", batch->error));
    return options_check(batch->options[1], &index_schema, batch->error);
}

static planted_status prepare(Sweep *sweep, Cell *cell, Batch *batch) {
    (void)sweep;
    TRY(set_options(batch));
    const double rows = (double)index_simulate_options(batch->options[0])->samples,
                 dim = (double)index_simulate_options(batch->options[0])->dim;
    /* A search on at most 5,000 rows, and passes over all of them. */
    cell->cost = 1e5 + 100 * fmin(rows, 5000) * (dim + 20) + 20 * rows * dim;
    cell->block = 1;
    TRY(option_set(batch->options[0], FIELD(IndexSimulateOptions, samples), "1", batch->error));
    return planted_index_simulate(batch->options[0], &batch->results[0], batch->error);
}

static planted_status run(Batch *batch) {
    TRY(set_options(batch));
    TRY(planted_index_simulate(batch->options[0], &batch->results[0], batch->error));
    const planted_matrix data = matrix_in(batch->results[0], &index_simulate_keys.data);
    const char **names = NEW(&batch->arena, const char *, data.columns);
    TRY(arena_check(&batch->arena, batch->error));
    names[data.columns - 1] = "y";
    TRY(planted_table_create(data.rows, &batch->table, batch->error));
    TRY(planted_table_add_numbers(batch->table, names, &data, batch->error));

    TRY(planted_index_fit(batch->table, batch->options[1], NULL, &batch->results[1], batch->error));
    const planted_result *fit = batch->results[1];
    int64_t count = 0;
    vector_in(fit, &index_keys.direction, &count);
    if (count != data.columns - 1)
        return BAD_DATA(batch->error, "some of the table's columns were set aside");
    double *row = batch->rows;
    row[COSINE] = cosine_with(fit, &index_keys.direction,
                              vector_in(batch->results[0], &index_simulate_keys.truth, NULL));
    row[ERROR] = sqrt(2 - 2 * row[COSINE]);
    row[R2] = number_in(fit, &index_keys.r2);
    row[P_VALUE] = number_in(fit, &index_keys.p_value);
    row[RECOVERED] = row[COSINE] >= recovered_cosine;
    return PLANTED_OK;
}

/* The Cramer-Rao bound: each tangent direction gets the information samples E[phi'^2] / noise^2. */
static planted_status predict(Batch *batch) {
    TRY(set_options(batch));
    const IndexSimulateOptions *options = index_simulate_options(batch->options[0]);
    const int64_t dim = options->dim;
    Link link;
    Law law;
    TRY(link_parse(options->link, dim, &link, batch->error));
    TRY(law_parse(options->inputs, dim, &law, batch->error));
    const LinkProfile profile = profile_link(&(Labels){.link = &link}, NULL, &law);
    if (options->label_noise == 0 || !isfinite(profile.critical_step) ||
        options->correlation != 0 || options->spike_strength > 0)
        return PLANTED_OK;
    const double tangent = (double)(dim - 1) * square(options->label_noise) /
                           ((double)options->samples * profile.slope_energy);
    batch->rows[COSINE] = 1 / sqrt(1 + tangent);
    batch->rows[ERROR] = sqrt(2 - 2 * batch->rows[COSINE]);
    return PLANTED_OK;
}

const Experiment index_experiment = {"index",
                                     "known-link",
                                     {&index_simulate_schema, &index_schema},
                                     measures,
                                     COUNT_OF(measures),
                                     "cosine",
                                     "recovered",
                                     prepare,
                                     run,
                                     predict,
                                     NULL};
