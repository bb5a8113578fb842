#include "prior/fit/fit.h"

#include "base/matrix.h"
#include "prior/describe.h"
#include "prior/schemas.h"

/* These two decide only warnings. Fewer examples give a mixture at most ten small clusters, and
 * with a larger misfit the prior describes less of a signal than it misses. */
enum { EXAMPLES_ADVISED = 200 };
static const double useful_misfit_max = 0.5;

planted_options *planted_prior_fit_options_create(void) {
    return options_create(&prior_fit_schema);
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
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_SHUFFLE, 0});
    rng_permutation(&rng, order, matrix->rows);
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

static planted_status fit(const Job *job, const planted_matrix *matrix, planted_prior *prior) {
    const PriorFitOptions *options = prior_fit_options(job->options);
    Examples examples;
    TRY(matrix_check(matrix, "the examples", job->error));
    const char *shape = options->shape;
    prior->length = matrix->columns;
    prior->shape = (Shape){1, {prior->length}};
    if (shape && !(shape_parse(shape, &prior->shape) && shape_size(&prior->shape) == prior->length))
        return BAD_CALL(job->error,
                        OPTION("shape") " %s does not hold the %" PRId64 " numbers of an example",
                        shape, prior->length);
    TRY(read_examples(job, matrix, &examples));
    TRY(plan_shifts(job, &prior->shape, &examples));
    TRY(plan_hold_out(job, options->groups, matrix->rows, &examples));
    TRY((options->kind == FIT_VAE ? fit_vae : fit_mixture)(job, &examples, prior));
    prior->examples = examples.count;
    prior_describe(prior, job->result);
    if (prior->misfit > useful_misfit_max)
        result_warn(job->result,
                    "the prior misses over half of a new example's energy, so it will help little; "
                    "the examples may be too few, too noisy or not aligned");
    return PLANTED_OK;
}

planted_status planted_prior_fit(const planted_matrix *examples, const planted_options *options,
                                 planted_prior **prior, planted_result **result,
                                 planted_error *error) {
    if (!prior) return BAD_CALL(error, "the pointer for the prior is NULL");
    Job job;
    planted_prior *made = handle_create(sizeof *made);
    planted_status status = job_begin(&job, &prior_fit_schema, options, result, error);
    if (status == PLANTED_OK) status = made ? fit(&job, examples, made) : NO_MEMORY(error);
    return prior_hand_over(job_end(&job, status), made, prior);
}
