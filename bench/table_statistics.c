/* Usage: bench_table_statistics search|errors TABLES.npy ROWS. The array holds tables of ROWS rows,
 * one below another, with the target last. For each, this prints a line of the statistics that the
 * table fit compares with its thresholds, and does not report. */
#include "planted/planted.h"
#include "regression/fitting.h"
#include "regression/inference/effects.h"
#include "regression/inference/signal.h"
#include "regression/search/search.h"

#include <stdio.h>
#include <stdlib.h>

typedef planted_status Printer(const Regression *r);

/* The search's likelihood-ratio statistic, and the degrees of freedom that it is tested against. */
static planted_status print_search(const Regression *r) {
    const Baseline *baseline = &r->evidence.baseline;
    Estimate estimate = {.task = &r->task};
    Start start;
    double statistic = 0;
    TRY(search_direction(&baseline->working, RANDOM_ROUNDS, &start));
    TRY(estimate_from(baseline, &start.candidate, false, &estimate));
    TRY(rank_statistic(baseline, &estimate, r->design->rows, &statistic));
    printf("%g %g\n", statistic, search_freedom(r->sample.x.rank));
    return PLANTED_OK;
}

/* The squared angle, effective rows and parameters; then the direction and its standard errors. All
 * are NaN if the fit has no signal, is shrunk or is not identified. */
static planted_status print_errors(const Regression *r) {
    enum { LEADING = 3 };
    const int64_t width = r->design->width;
    const Estimate *e = r->estimate;
    double *line = NEW(r->job->scratch, double, LEADING + 2 * width);
    Covariance modelled, robust = {0};
    TRY(job_memory(r->job));
    if (r->evidence.p_value < SIGNAL_LEVEL && e->strategy != STRATEGY_STEPWISE && !e->is_shrunk)
        TRY(find_covariances(e, &modelled, &robust));
    TRY(unit_direction(&(Inference){r->design, &r->data, e, robust.matrix ? &robust : NULL}, false,
                       line + LEADING, line + LEADING + width));
    line[0] = robust.squared_angle;
    line[1] = robust.effective_groups;
    line[2] = total_freedom(e);
    for (int64_t j = 0; j < LEADING + 2 * width; j++)
        printf("%g ", robust.matrix ? line[j] : NAN);
    putchar('\n');
    return PLANTED_OK;
}

static planted_status fit(const Job *job, const planted_table *table, Printer *print) {
    Design design;
    Regression r = {job, index_options(job->options), .design = &design};
    TRY(design_build(job, table, &(DesignRequest){.target = table->columns[table->count - 1].name},
                     &design));
    TRY(choose_family(job, &design, FAMILY_AUTO, &r.family));
    TRY(fit_rows(&r));
    return print(&r);
}

static planted_status measure(planted_matrix cells, Printer *print, planted_error *error) {
    Job job;
    planted_table *table = NULL;
    planted_result *result = NULL;
    planted_options *options = planted_index_options_create();
    planted_options_set(options, "target", "y", NULL);
    planted_status status = job_begin(&job, &index_schema, options, &result, error);
    if (status == PLANTED_OK) status = planted_table_create(cells.rows, &table, error);
    if (status == PLANTED_OK) status = planted_table_add_numbers(table, NULL, &cells, error);
    status = job_end(&job, status == PLANTED_OK ? fit(&job, table, print) : status);
    planted_result_free(result);
    planted_table_free(table);
    planted_options_free(options);
    return status;
}

int main(int count, char **words) {
    planted_array *array = NULL;
    planted_error error;
    const int64_t rows = count == 4 ? strtol(words[3], NULL, 10) : 0;
    if (rows < 1 || planted_array_load(words[2], NULL, &array, NULL) != PLANTED_OK) return 1;
    const planted_matrix all = planted_array_matrix(array);
    Printer *print = strcmp(words[1], "search") == 0 ? print_search : print_errors;
    planted_status status = PLANTED_OK;
    for (int64_t first = 0; status == PLANTED_OK && first + rows <= all.rows; first += rows) {
        const double *cells = (const double *)all.data + first * all.columns;
        status = measure(planted_matrix_f64(cells, rows, all.columns), print, &error);
    }
    if (status != PLANTED_OK) fprintf(stderr, "%s\n", error.message);
    planted_array_free(array);
    return status != PLANTED_OK;
}
