/* The table job. */
#include "index/table_sgd.h"
#include "link/link.h"
#include "planted/index.h"

static const OptionSpec specs[] = {
    {TEXT_OPTION("target", "NAME", NULL, "The column to explain (required)")},
    {TEXT_OPTION("columns", "LIST", NULL,
                 "The columns to use, separated by commas (default: all others)")},
    {TEXT_OPTION("ignore", "LIST", NULL, "Columns to leave out")},
    {TEXT_OPTION("link", "LINK", NULL, "The link: " LINK_NAMES)},
    {CHOICE_OPTION("method", "sgd", "sgd", "sgd is spherical SGD on the link as given")},
    {NUMBER_OPTION("step", POSITIVE, 1e30, NULL,
                   "The first step of sgd (default: an eighth of the critical step)"),
     .needs = "method", .among = "sgd"},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"index", specs, COUNT_OF(specs)};

planted_options *planted_index_options_create(void) {
    return options_create(&table);
}

static planted_status fit(const Job *job, const planted_table *data) {
    Design design;
    TRY(design_build(job, data, &design));
    result_text(job->result, "method", "sgd");
    for (int64_t j = 0; j < design.width; j++)
        result_append(job->result, "columns", "%s", design.terms[j].name);
    double *direction = result_new_vector(job->result, "direction", design.width), residual = 0,
           total = 0;
    TRY(job_memory(job));
    TRY(table_sgd(job, &design, direction, &residual));
    const double mean = mean_of(design.y, design.rows);
    for (int64_t i = 0; i < design.rows; i++)
        total += square(design.y[i] - mean);
    result_number(job->result, "r2", 1 - residual / total);
    return PLANTED_OK;
}

planted_status planted_index_fit(const planted_table *data, const planted_options *options,
                                 planted_result **result, planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? fit(&job, data) : status);
}
