/* The spike job: prepare the data, run a method, and report in the user's units. */
#include "base/text.h"
#include "spike/solvers.h"

static const OptionSpec specs[] = {
    {CHOICE_OPTION("model", "wishart|wigner", "wishart",
                   "wishart: rows are samples; wigner: one symmetric matrix")},
    {CHOICE_OPTION(
        "method", "auto|pca|descent|lbfgs|mm|map", "auto",
        "auto is pca without a prior, mm for a bias-free ReLU network, and map otherwise")},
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
    {INTEGER_OPTION("iterations", 1, 1e9, NULL,
                    "Most iterations (default: descent 400, lbfgs and map 200, mm 40)"),
     .needs = "method", .among = "descent|lbfgs|mm|map"},
    {INTEGER_OPTION("starts", 1, BLOCK_MAX, NULL,
                    "Starts, in opposite pairs (default: 2, or 4 for map)"),
     .needs = "method", .among = "descent|lbfgs|mm|map"},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"spike", specs, COUNT_OF(specs)};

planted_options *planted_spike_options_create(void) {
    return options_create(&table);
}

typedef enum { NEEDS_NOTHING, NEEDS_GENERATOR } Need;

typedef struct {
    const char *name;
    Solver solve;
    Need need;
} Method;

static const Method methods[] = {
    {"pca", solve_pca, NEEDS_NOTHING},       {"descent", solve_descent, NEEDS_GENERATOR},
    {"lbfgs", solve_lbfgs, NEEDS_GENERATOR}, {"mm", solve_mm, NEEDS_GENERATOR},
    {"map", solve_map, NEEDS_GENERATOR},
};

static planted_status choose_method(const Job *job, const planted_prior *prior, int64_t length,
                                    const Method **method) {
    const char *name = planted_options_get(job->options, "method");
    if (text_is(name, "auto")) name = !prior ? "pca" : prior->homogeneous ? "mm" : "map";
    for (*method = methods; !text_is(name, (*method)->name);)
        ++*method;
    if ((*method)->need != NEEDS_NOTHING && !prior)
        return BAD_CALL(job->error, "--method %s needs --prior", name);
    if (prior && prior->length != length)
        return BAD_DATA(job->error,
                        "the prior makes signals of length %" PRId64 ", but the data have %" PRId64
                        " columns",
                        prior->length, length);
    return PLANTED_OK;
}

/* Constant columns say nothing, so there the estimate is what the prior's own output holds. */
static planted_status fill_constant_columns(const Problem *problem, const Solution *solution,
                                            double *estimate) {
    const Job *job = problem->job;
    const Observation *o = problem->observation;
    float *output = NEW(job->scratch, float, o->length);
    TRY(job_memory(job));
    TRY(generate(problem->prior, solution->latent, 1, output, 1, job->scratch, job->error));
    double along = 0, energy = 0;
    for (int64_t j = 0; j < o->length; j++) {
        along += estimate[j] * output[j];
        energy += o->weights[j] > 0 ? square(output[j]) : 0;
    }
    for (int64_t j = 0; energy > 0 && j < o->length; j++)
        if (o->weights[j] == 0) estimate[j] = along / energy * output[j];
    return PLANTED_OK;
}

static double noise_in_user_units(const Observation *o) {
    if (o->model == MODEL_WIGNER) return o->noise * square(o->unit);
    double variance = 0;
    for (int64_t j = 0; o->equalised && j < o->length; j++)
        if (o->weights[j] > 0) variance += 1 / square(o->weights[j]) / (double)o->live;
    return o->noise * o->unit * (o->equalised ? sqrt(variance) : 1);
}

static planted_status report(const Problem *problem, const Solution *solution) {
    const Job *job = problem->job;
    const Observation *o = problem->observation;
    double *estimate = result_new_vector(job->result, "estimate", o->length);
    TRY(job_memory(job));
    /* A direction that does no better than noise still gets written, at a size that shows it. */
    double spike = fmax(solution->spike, 1e-4 * null_spread(setting_of(o)));
    for (int64_t j = 0; j < o->length; j++) {
        double weight = o->weights ? o->weights[j] : 1;
        estimate[j] = weight > 0 ? sqrt(spike) * solution->direction[j] / weight : 0;
    }
    if (o->live < o->length && solution->latent)
        TRY(fill_constant_columns(problem, solution, estimate));
    result_number(job->result, "amplitude", o->unit * sqrt(dot(estimate, estimate, o->length)));
    rescale(estimate, o->unit, o->length);
    result_number(job->result, "noise",
                  o->noise_given ? option_number(job->options, "noise") : noise_in_user_units(o));
    result_number(job->result, "constant_columns", (double)(o->length - o->live));
    result_number(job->result, "data_passes", (double)o->passes);
    result_number(job->result, "generator_passes", (double)solution->generator_passes);
    return PLANTED_OK;
}

static planted_status solve(const Problem *problem, const Method *method) {
    const Job *job = problem->job;
    Solution solution = {.direction = NEW(job->scratch, float, problem->observation->length)};
    result_text(job->result, "model", planted_options_get(job->options, "model"));
    result_text(job->result, "method", method->name);
    TRY(job_memory(job));
    TRY(method->solve(problem, &solution));
    return report(problem, &solution);
}

static planted_status recover_matrix(const Job *job, const planted_matrix *data,
                                     const planted_prior *prior) {
    const Method *method = NULL;
    Observation observation;
    if (!data) return BAD_CALL(job->error, "the data are NULL");
    TRY(choose_method(job, prior, data->columns, &method));
    TRY(observe_matrix(job, data, &observation));
    return solve(&(Problem){job, &observation, prior}, method);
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
    return job_end(&job, status == PLANTED_OK ? solve(&(Problem){&job, &observation, prior}, method)
                                              : status);
}
