/* The spike job: prepare the data, run a method, and report in the user's units. */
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

static planted_status choose_method(const Job *job, const planted_prior *prior, int64_t length,
                                    const Method **method) {
    const char *name = planted_options_get(job->options, "method");
    for (*method = methods; !text_is(name, (*method)->name);)
        ++*method;
    if ((*method)->need != NEEDS_NOTHING && !prior)
        return BAD_CALL(job->error, "--method %s needs --prior", name);
    if ((*method)->need == NEEDS_GENERATOR && prior->kind == PRIOR_MIXTURE)
        return BAD_CALL(job->error, "--method %s needs a network, and this prior is a mixture",
                        name);
    if (prior && prior->length != length)
        return BAD_DATA(job->error,
                        "the prior makes signals of length %" PRId64 ", but the data have %" PRId64
                        " columns",
                        prior->length, length);
    return PLANTED_OK;
}

static planted_status solve(const Job *job, Observation *observation, const planted_prior *prior,
                            const Method *method) {
    const Problem problem = {job, observation, prior, &(Bank){0}, &(Screen){0}};
    Solution solution = {.method = method->name,
                         .direction = NEW(job->scratch, float, observation->length)};
    TRY(job_memory(job));
    TRY(method->solve(&problem, &solution));
    return report_solution(&problem, &solution);
}

static planted_status recover_matrix(const Job *job, const planted_matrix *data,
                                     const planted_prior *prior) {
    const Method *method = NULL;
    Observation observation;
    if (!data) return BAD_CALL(job->error, "the data are NULL");
    TRY(choose_method(job, prior, data->columns, &method));
    TRY(observe_matrix(job, data, &observation));
    return solve(job, &observation, prior, method);
}

planted_status planted_spike_recover(const planted_matrix *data, const planted_prior *prior,
                                     const planted_options *options, planted_result **result,
                                     planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? recover_matrix(&job, data, prior) : status);
}

planted_status planted_spike_recover_operator(planted_operator apply, void *context, int64_t length,
                                              int64_t degrees_of_freedom,
                                              const planted_prior *prior,
                                              const planted_options *options,
                                              planted_result **result, planted_error *error) {
    Job job;
    const Method *method = NULL;
    Observation observation;
    planted_status status = job_begin(&job, &table, options, result, error);
    if (status == PLANTED_OK) status = choose_method(&job, prior, length, &method);
    if (status == PLANTED_OK)
        status = observe_operator(&job, apply, context, length, degrees_of_freedom, &observation);
    return job_end(&job, status == PLANTED_OK ? solve(&job, &observation, prior, method) : status);
}
