/* The spike job: prepare the data, run a method, and report in the user's units. */
#include "spike/recover.h"

#include "base/text.h"
#include "spike/report_samples.h"
#include "spike/solvers/solvers.h"

static const OptionSpec specs[] = {
    {CHOICE_OPTION("model", "wishart|wigner", "wishart",
                   "wishart: rows are samples; wigner: one symmetric matrix")},
    {CHOICE_OPTION("method", "auto|amp|map|mm|lbfgs|descent|pca|lamp|power|nonneg|sparse|mean",
                   "auto",
                   "auto runs pca without a prior, mm for a bias-free ReLU network and amp "
                   "otherwise, and adds a p-value and a verdict")},
    {CHOICE_OPTION("strength", "varying|steady", "varying",
                   "varying: each sample holds the signal at a random strength; steady: all hold "
                   "it alike, as with an evoked response"),
     .needs = "model", .among = "wishart"},
    {TEXT_OPTION("shape", "HxW", NULL,
                 "The shape of one sample, such as 28x28 (default: the data's or the prior's)")},
    {NUMBER_OPTION("noise", 0, UNBOUNDED, NULL,
                   "The noise level sigma or nu (default: estimated)")},
    {SWITCH_OPTION("center", "true", "Subtract each column's mean"), .needs = "model",
     .among = "wishart"},
    {CHOICE_OPTION("noise-model", "auto|white|stationary|factors", "auto",
                   "How the noise is correlated: not at all, between neighbours, or by factors "
                   "that a background shows; auto tests for each"),
     .needs = "model", .among = "wishart"},
    {CHOICE_OPTION("row-noise", "auto|even|uneven", "auto",
                   "Whether rows differ in noise; auto tests for it"),
     .needs = "model", .among = "wishart"},
    {CHOICE_OPTION("column-noise", "auto|even|uneven", "auto",
                   "Whether columns differ in noise; auto tests for it"),
     .needs = "model", .among = "wishart"},
    {SWITCH_OPTION("keep-outliers", "false", "Keep wild cells, and rows of one value throughout")},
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

/* These methods name a computation on the data as they are. */
static bool is_textbook(const planted_options *options) {
    return method_of(options)->need == NEEDS_NOTHING && !option_is(options, "method", "auto");
}

static LevelChoice level_choice(const planted_options *options, const char *name) {
    if (option_is(options, name, "uneven")) return LEVELS_UNEVEN;
    return option_is(options, name, "even") || option_given(options, "noise") ? LEVELS_EVEN
                                                                              : LEVELS_AUTO;
}

static SpikeSettings read_settings(const planted_options *options, bool has_background) {
    const NoiseChoice model =
        option_is(options, "noise-model", "stationary") ? NOISE_STATIONARY
        : option_is(options, "noise-model", "factors")  ? NOISE_FACTORS
        : option_is(options, "noise-model", "white") || option_given(options, "noise") ? NOISE_WHITE
                                                                                       : NOISE_AUTO;
    const bool as_given = is_textbook(options) && model != NOISE_STATIONARY && !has_background;
    return (SpikeSettings){option_is(options, "model", "wigner") ? MODEL_WIGNER : MODEL_WISHART,
                           {model, level_choice(options, "row-noise"),
                            level_choice(options, "column-noise"), as_given,
                            as_given || option_is(options, "keep-outliers", "true")},
                           option_number(options, "noise"),
                           .center = option_is(options, "center", "true"),
                           .steady = option_is(options, "strength", "steady"),
                           .judged = option_is(options, "method", "auto")};
}

static planted_status check_noise(const planted_options *options, bool has_background,
                                  planted_error *error) {
    const SpikeSettings s = read_settings(options, has_background);
    const NoiseSettings *noise = &s.noise_model;
    if (s.steady && !s.judged)
        return BAD_CALL(error, "--strength steady applies only with --method auto");
    if (s.steady && !s.center)
        return BAD_CALL(error,
                        "--strength steady keeps the mean by itself, so it excludes --no-center");
    if (has_background && s.model == MODEL_WIGNER)
        return BAD_CALL(error, "--background applies only with --model wishart");
    if (noise->model == NOISE_FACTORS && !has_background)
        return BAD_CALL(error,
                        "--noise-model factors needs --background, or a factor would be a spike");
    if (isnan(s.noise)) return PLANTED_OK;
    const char *excluded = noise->columns == LEVELS_UNEVEN ? "--column-noise uneven"
                           : noise->rows == LEVELS_UNEVEN  ? "--row-noise uneven"
                           : noise->model != NOISE_WHITE   ? "any other --noise-model"
                                                           : NULL;
    return excluded ? BAD_CALL(error, "--noise gives one level for all cells, so it excludes %s",
                               excluded)
                    : PLANTED_OK;
}

/* The user's shape, or else the prior's, or else a flat one. */
static planted_status sample_shape(const Job *job, const planted_prior *prior, int64_t length,
                                   Shape *shape) {
    const char *text = planted_options_get(job->options, "shape");
    *shape = prior ? prior->shape : (Shape){1, {length}};
    return !text || (shape_parse(text, shape) && shape_size(shape) == length)
               ? PLANTED_OK
               : BAD_CALL(job->error,
                          "--shape %s does not hold the %" PRId64 " numbers of a signal", text,
                          length);
}

planted_status spike_check(const planted_options *options, const planted_prior *prior,
                           int64_t length, bool has_background, planted_error *error) {
    TRY(options_check(options, &table, error));
    TRY(check_noise(options, has_background, error));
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
    const Problem problem = {job, observation, prior, &(Bank){0}, &(Screen){.forms = NULL}};
    Solution solution = {.method = method->name,
                         .direction = NEW(job->scratch, float, observation->length)};
    TRY(job_memory(job));
    TRY(method->solve(&problem, &solution));
    return report_solution(&problem, &solution);
}

static planted_status recover_rows(const Job *job, const planted_matrix *rows, Share share,
                                   const planted_matrix *background, const planted_prior *prior) {
    if (share.first_row != 0 && !share.sum)
        return BAD_CALL(job->error, "a share of the rows needs a sum");
    if (!rows) return BAD_CALL(job->error, "the data are NULL");
    TRY(spike_check(job->options, prior, rows->columns, background, job->error));
    const SpikeSettings settings = read_settings(job->options, background);
    Observation observation;
    Shape shape;
    TRY(sample_shape(job, prior, rows->columns, &shape));
    TRY(observe_matrix(job, &settings, rows, background, share, &shape, &observation));
    warn_of_noise(&observation);
    return solve(job, &observation, prior);
}

planted_status planted_spike_recover_share_against(const planted_matrix *rows, int64_t first_row,
                                                   planted_sum sum, void *context,
                                                   const planted_matrix *background,
                                                   const planted_prior *prior,
                                                   const planted_options *options,
                                                   planted_result **result, planted_error *error) {
    Job job;
    const planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(
        &job, status == PLANTED_OK
                  ? recover_rows(&job, rows, (Share){first_row, sum, context}, background, prior)
                  : status);
}

planted_status planted_spike_recover_share(const planted_matrix *rows, int64_t first_row,
                                           planted_sum sum, void *context,
                                           const planted_prior *prior,
                                           const planted_options *options, planted_result **result,
                                           planted_error *error) {
    return planted_spike_recover_share_against(rows, first_row, sum, context, NULL, prior, options,
                                               result, error);
}

planted_status planted_spike_recover_against(const planted_matrix *data,
                                             const planted_matrix *background,
                                             const planted_prior *prior,
                                             const planted_options *options,
                                             planted_result **result, planted_error *error) {
    return planted_spike_recover_share_against(data, 0, NULL, NULL, background, prior, options,
                                               result, error);
}

planted_status planted_spike_recover(const planted_matrix *data, const planted_prior *prior,
                                     const planted_options *options, planted_result **result,
                                     planted_error *error) {
    return planted_spike_recover_against(data, NULL, prior, options, result, error);
}

static planted_status recover_products(const Job *job, planted_operator apply, void *context,
                                       int64_t length, int64_t freedom,
                                       const planted_prior *prior) {
    const SpikeSettings settings = read_settings(job->options, false);
    Observation observation;
    TRY(spike_check(job->options, prior, length, false, job->error));
    if (option_given(job->options, "center") || option_given(job->options, "column-noise") ||
        settings.steady)
        return BAD_CALL(job->error, "an operator has no rows to centre, rescale or average");
    TRY(observe_operator(job, &settings, apply, context, length, freedom, &observation));
    return solve(job, &observation, prior);
}

planted_status planted_spike_recover_operator(planted_operator apply, void *context, int64_t length,
                                              int64_t degrees_of_freedom,
                                              const planted_prior *prior,
                                              const planted_options *options,
                                              planted_result **result, planted_error *error) {
    Job job;
    const planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? recover_products(&job, apply, context, length,
                                                                 degrees_of_freedom, prior)
                                              : status);
}
