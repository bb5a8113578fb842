#include "prior/fit/fit.h"

#include "base/matrix.h"
#include "prior/describe.h"

static const OptionSpec specs[] = {
    {CHOICE_OPTION("kind", "mixture|vae", "mixture",
                   "A mixture of low-rank Gaussians, or a dense variational autoencoder")},
    {TEXT_OPTION("shape", "HxW", NULL,
                 "The shape of one example, such as 28x28, for later pictures")},
    {INTEGER_OPTION("clusters", 1, CLUSTERS_MAX, NULL,
                    "Clusters (default: chosen on held-out examples)"),
     .needs = "kind", .among = "mixture"},
    {INTEGER_OPTION("rank", 1, RANK_MAX, NULL,
                    "Factors in each cluster (default: chosen on held-out examples)"),
     .needs = "kind", .among = "mixture"},
    {INTEGER_OPTION("latent-dim", 1, 1024, "20", "Latent dimensions"), .needs = "kind",
     .among = "vae"},
    {INTEGER_OPTION("hidden", 1, 16384, "256", "Units in the hidden layer"), .needs = "kind",
     .among = "vae"},
    {INTEGER_OPTION("epochs", 1, 1e6, NULL,
                    "Passes over the examples (default: 20, or more for a small set)"),
     .needs = "kind", .among = "vae"},
    {CHOICE_OPTION("hold-out", "auto|rows|runs", "auto",
                   "Judge the fit on random rows, or on runs of rows, which keep a source's "
                   "examples together; auto takes runs if neighbouring rows are alike")},
    {INTEGER_OPTION(
        "shifts", 0, 1e6, "0",
        "Also learn from copies moved by up to this many places, along both axes of an image")},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"prior fit", specs, COUNT_OF(specs)};

enum { EXAMPLES_ADVISED = 200 };

planted_options *planted_prior_fit_options_create(void) {
    return options_create(&table);
}

/* False for a row of zeros, which has no direction. */
static bool read_unit_row(const planted_matrix *matrix, int64_t row, double *scratch, float *unit,
                          bool *finite) {
    const int64_t n = matrix->columns;
    matrix_read_row(matrix, row, scratch);
    double norm = normalise(scratch, n);
    narrow(unit, scratch, n);
    *finite &= isfinite(norm) != 0;
    return norm > 0;
}

static planted_status read_examples(const Job *job, const planted_matrix *matrix,
                                    Examples *examples) {
    const int64_t n = matrix->columns;
    if (n < 2)
        return BAD_DATA(job->error, "each example has one number; put one signal in each row");
    float *rows = NEW(job->scratch, float, matrix->rows *n);
    double *scratch = NEW(job->scratch, double, n);
    int64_t *order = NEW(job->scratch, int64_t, matrix->rows), count = 0;
    TRY(job_memory(job));
    Stream stream = stream_open((StreamKey){job->seed, PURPOSE_SHUFFLE, 0});
    stream_permutation(&stream, order, matrix->rows);
    bool finite = true;
    for (int64_t i = 0; i < matrix->rows; i++)
        if (read_unit_row(matrix, order[i], scratch, rows + count * n, &finite))
            order[count++] = order[i];
    if (!finite) TRY(matrix_check_finite(matrix, "the examples", job->error));
    if (!finite) return BAD_DATA(job->error, "the examples overflow; rescale them");
    if (count < EXAMPLES_MIN)
        return BAD_DATA(
            job->error,
            "a prior needs at least %d nonzero examples, one in each row, and there are %" PRId64,
            EXAMPLES_MIN, count);
    if (count < matrix->rows)
        result_warn(job->result, "%" PRId64 " examples are all zeros, and are left out",
                    matrix->rows - count);
    if (count < EXAMPLES_ADVISED)
        result_warn(job->result, "with fewer than %d examples the prior will be crude",
                    EXAMPLES_ADVISED);
    *examples = (Examples){rows, count, n, .origins = order};
    return PLANTED_OK;
}

static planted_status fit(const Job *job, const planted_matrix *matrix,
                          const planted_matrix *groups, planted_prior *prior) {
    Examples examples;
    TRY(matrix_check(matrix, "the examples", job->error));
    const char *shape = planted_options_get(job->options, "shape");
    prior->length = matrix->columns;
    prior->shape = (Shape){1, {prior->length}};
    if (shape && !(shape_parse(shape, &prior->shape) && shape_size(&prior->shape) == prior->length))
        return BAD_CALL(job->error,
                        "--shape %s does not hold the %" PRId64 " numbers of an example", shape,
                        prior->length);
    TRY(read_examples(job, matrix, &examples));
    TRY(plan_shifts(job, &prior->shape, &examples));
    TRY(plan_hold_out(job, groups, matrix->rows, &examples));
    TRY((option_is(job->options, "kind", "vae") ? fit_vae : fit_mixture)(job, &examples, prior));
    prior->examples = examples.count;
    prior_describe(prior, job->result);
    if (prior->misfit > 0.5)
        result_warn(job->result,
                    "the prior misses over half of a new example's energy, so it will help little; "
                    "the examples may be too few, too noisy or not aligned");
    return PLANTED_OK;
}

planted_status planted_prior_fit_grouped(const planted_matrix *examples,
                                         const planted_matrix *groups,
                                         const planted_options *options, planted_prior **prior,
                                         planted_result **result, planted_error *error) {
    if (!prior) return BAD_CALL(error, "the pointer for the prior is NULL");
    Job job;
    planted_prior *made = handle_create(sizeof *made);
    planted_status status = job_begin(&job, &table, options, result, error);
    if (status == PLANTED_OK) status = made ? fit(&job, examples, groups, made) : NO_MEMORY(error);
    return prior_hand_over(job_end(&job, status), made, prior);
}

planted_status planted_prior_fit(const planted_matrix *examples, const planted_options *options,
                                 planted_prior **prior, planted_result **result,
                                 planted_error *error) {
    return planted_prior_fit_grouped(examples, NULL, options, prior, result, error);
}
