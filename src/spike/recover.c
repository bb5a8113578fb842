/* The spike job: prepare the data, run a method, and report in the user's units. */
#include "spike/recover.h"

#include "base/text.h"
#include "spike/solvers.h"

static const OptionSpec specs[] = {
    {CHOICE_OPTION("model", "wishart|wigner", "wishart",
                   "wishart: rows are samples; wigner: one symmetric matrix")},
    {CHOICE_OPTION("method", "auto|amp|map|mm|lbfgs|descent|pca|lamp|power|nonneg|sparse|mean",
                   "auto",
                   "auto runs pca without a prior, mm for a bias-free ReLU network and amp "
                   "otherwise, and adds a p-value and a verdict")},
    {NUMBER_OPTION("noise", 0, UNBOUNDED, NULL,
                   "The noise level sigma or nu (default: estimated)")},
    {SWITCH_OPTION("center", "true", "Subtract each column's mean"), .needs = "model",
     .among = "wishart"},
    {CHOICE_OPTION("column-noise", "auto|even|uneven", "auto",
                   "Whether columns differ in noise; auto tests for it"),
     .needs = "model", .among = "wishart"},
    {NUMBER_OPTION("step", POSITIVE, UNBOUNDED, NULL,
                   "Step of descent, from starts of norm 1 (default: both scaled to the data)"),
     .needs = "method", .among = "descent"},
    {INTEGER_OPTION("iterations", 1, 1e9, NULL, "Most iterations (default: the method's own)"),
     .needs = "method", .among = "amp|map|mm|lbfgs|descent|power|nonneg|sparse"},
    {INTEGER_OPTION("starts", 1, BLOCK_MAX, NULL,
                    "Starts, in opposite pairs (default: 2, or 4 for map)"),
     .needs = "method", .among = "descent|lbfgs|mm|map"},
    {NUMBER_OPTION("misfit", 0, 1, NULL,
                   "Share of a spike's energy outside a decoder's range (default: as measured by "
                   "prior fit, or 0.1)"),
     .needs = "method", .among = "amp"},
    {INTEGER_OPTION("sparsity", 1, 1e12, NULL, "Entries that sparse keeps (default: a quarter)"),
     .needs = "method", .among = "sparse"},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"spike", specs, COUNT_OF(specs)};

planted_options *planted_spike_options_create(void) {
    return options_create(&table);
}

typedef enum { NEEDS_NOTHING, NEEDS_PRIOR, NEEDS_GENERATOR } Need;

typedef struct {
    const char *name;
    Solver *solve;
    Need need;
} Method;

static const Method methods[] = {
    {"auto", solve_and_judge, NEEDS_NOTHING}, {"amp", solve_amp, NEEDS_PRIOR},
    {"map", solve_map, NEEDS_GENERATOR},      {"mm", solve_mm, NEEDS_GENERATOR},
    {"lbfgs", solve_lbfgs, NEEDS_GENERATOR},  {"descent", solve_descent, NEEDS_GENERATOR},
    {"pca", solve_pca, NEEDS_NOTHING},        {"lamp", solve_lamp, NEEDS_PRIOR},
    {"power", solve_power, NEEDS_GENERATOR},  {"nonneg", solve_nonneg, NEEDS_NOTHING},
    {"sparse", solve_sparse, NEEDS_NOTHING},  {"mean", solve_mean, NEEDS_PRIOR},
};

static const Method *method_of(const planted_options *options) {
    const Method *method = methods;
    while (!option_is(options, "method", method->name))
        method++;
    return method;
}

planted_status spike_check(const planted_options *options, const planted_prior *prior,
                           int64_t length, planted_error *error) {
    TRY(options_check(options, &table, error));
    const Method *method = method_of(options);
    if (option_integer(options, "sparsity") > length)
        return BAD_CALL(error, "--sparsity is above the number of columns, %" PRId64, length);
    if (!prior)
        return method->need == NEEDS_NOTHING
                   ? PLANTED_OK
                   : BAD_CALL(error, "--method %s needs --prior", method->name);
    if (prior->kind == PRIOR_MIXTURE &&
        (method->need == NEEDS_GENERATOR || option_given(options, "misfit")))
        return BAD_CALL(error, "--method %s%s needs a network, and this prior is a mixture",
                        method->name, method->need == NEEDS_GENERATOR ? "" : " with --misfit");
    if (method->solve == solve_mm && !prior->homogeneous)
        return BAD_CALL(
            error,
            "--method mm needs a bias-free ReLU network; use --method auto for a trained prior");
    if (prior->length != length)
        return BAD_DATA(error,
                        "the prior makes signals of length %" PRId64 ", but the data have %" PRId64
                        " columns",
                        prior->length, length);
    return PLANTED_OK;
}

static planted_status solve(const Job *job, Observation *observation, const planted_prior *prior) {
    const Method *method = method_of(job->options);
    const Problem problem = {job, observation, prior, &(Bank){0}, &(Screen){0}};
    Solution solution = {.method = method->name,
                         .direction = NEW(job->scratch, float, observation->length)};
    TRY(job_memory(job));
    TRY(method->solve(&problem, &solution));
    return report_solution(&problem, &solution);
}

planted_status planted_spike_recover_share(const planted_matrix *rows, int64_t first_row,
                                           planted_sum sum, void *context,
                                           const planted_prior *prior,
                                           const planted_options *options, planted_result **result,
                                           planted_error *error) {
    Job job;
    Observation observation;
    planted_status status = job_begin(&job, &table, options, result, error);
    if (status == PLANTED_OK && first_row != 0 && !sum)
        status = BAD_CALL(error, "a share of the rows needs a sum");
    if (status == PLANTED_OK)
        status = rows ? spike_check(job.options, prior, rows->columns, error)
                      : BAD_CALL(error, "the data are NULL");
    if (status == PLANTED_OK)
        status = observe_matrix(&job, rows, (Share){first_row, sum, context}, &observation);
    return job_end(&job, status == PLANTED_OK ? solve(&job, &observation, prior) : status);
}

planted_status planted_spike_recover(const planted_matrix *data, const planted_prior *prior,
                                     const planted_options *options, planted_result **result,
                                     planted_error *error) {
    return planted_spike_recover_share(data, 0, NULL, NULL, prior, options, result, error);
}

planted_status planted_spike_recover_operator(planted_operator apply, void *context, int64_t length,
                                              int64_t degrees_of_freedom,
                                              const planted_prior *prior,
                                              const planted_options *options,
                                              planted_result **result, planted_error *error) {
    Job job;

    Observation observation;
    planted_status status = job_begin(&job, &table, options, result, error);
    if (status == PLANTED_OK) status = spike_check(job.options, prior, length, error);
    if (status == PLANTED_OK)
        status = observe_operator(&job, apply, context, length, degrees_of_freedom, &observation);
    return job_end(&job, status == PLANTED_OK ? solve(&job, &observation, prior) : status);
}
