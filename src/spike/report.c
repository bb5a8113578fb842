/* A solution, back in the user's units. */
#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "prior/sample.h"
#include "spike/solvers.h"

enum { REGRESSION_DRAWS = 256 };

/* Constant columns say nothing, so there the estimate comes from the prior: by ridge regression of
 * the other columns on its draws, or on its one output that the solution names. */
static planted_status fill_constant_columns(const Problem *problem, const Solution *solution,
                                            double *estimate) {
    const Job *job = problem->job;
    const float *weights = problem->observation->weights;
    const int64_t n = problem->observation->length,
                  count =
                      solution->latent ? 1 : larger(16, smaller(REGRESSION_DRAWS, (1 << 22) / n));
    float *draws = NEW(job->scratch, float, count *n);
    double *seen = NEW(job->scratch, double, count *n),
           *gram = NEW(job->scratch, double, count *count),
           *shares = NEW(job->scratch, double, count);
    TRY(job_memory(job));
    if (solution->latent)
        TRY(generate(problem->prior, solution->latent, 1, draws, 1, job->scratch, job->error));
    else
        TRY(prior_draw(job, problem->prior, (StreamKey){job->seed, PURPOSE_BANK, 0}, count, draws));
    for (int64_t i = 0; i < count; i++)
        normalise_f32(draws + i * n, n);
    for (int64_t i = 0; i < count * n; i++)
        seen[i] = weights[i % n] > 0 ? draws[i] : 0;
    matrix_product(count, count, n, 1, seen, AS_IS, seen, TRANSPOSED, 0, gram);
    for (int64_t i = 0; i < count; i++)
        gram[i * count + i] += count > 1 ? 0.05 : 1e-9;
    matrix_vector(seen, count, n, AS_IS, estimate, shares);
    if (!cholesky(gram, count))
        return BAD_DATA(job->error, "the prior's output is NaN or overflows");
    cholesky_solve(gram, count, shares, 1);
    for (int64_t i = 0; i < count * n; i++)
        if (weights[i % n] == 0) estimate[i % n] += shares[i / n] * draws[i];
    return PLANTED_OK;
}

static double noise_in_user_units(const Observation *o) {
    if (o->model == MODEL_WIGNER) return o->noise * square(o->unit);
    double variance = 0;
    for (int64_t j = 0; o->equalised && j < o->length; j++)
        if (o->weights[j] > 0) variance += 1 / square(o->weights[j]) / (double)o->live;
    return o->noise * o->unit * (o->equalised ? sqrt(variance) : 1);
}

static double weight_at(const Observation *o, int64_t column) {
    return o->weights ? o->weights[column] : 1;
}

/* Two unit vectors with cosine c lie 2 (1 - c) apart in square; the shares say where. */
static planted_status report_uncertainty(const Problem *problem, const Solution *solution,
                                         double spike) {
    const Observation *o = problem->observation;
    const float *shares = solution->error_shares;
    double *spread = result_new_vector(problem->job->result, "uncertainty", o->length), total = 0;
    TRY(job_memory(problem->job));
    const double cosine = solution->is_unfounded ? 0 : solution->cosine;
    for (int64_t j = 0; j < o->length; j++)
        total += spread[j] = weight_at(o, j) == 0 ? 0 : shares ? shares[j] + 1e-30 : 1;
    for (int64_t j = 0; j < o->length; j++)
        spread[j] = weight_at(o, j) == 0
                        ? NAN
                        : o->unit * sqrt(2 * fmax(0, 1 - cosine) * spike * spread[j] / total) /
                              weight_at(o, j);
    result_number(problem->job->result, "predicted_cosine", cosine);
    return PLANTED_OK;
}

planted_status report_solution(const Problem *problem, const Solution *solution) {
    const Job *job = problem->job;
    const Observation *o = problem->observation;
    double *estimate = result_new_vector(job->result, "estimate", o->length);
    TRY(job_memory(job));
    /* A direction that does no better than noise still gets written, at a size that shows it. */
    const double spike = fmax(solution->spike, 1e-4 * null_spread(setting_of(o)));
    for (int64_t j = 0; j < o->length; j++)
        estimate[j] =
            weight_at(o, j) > 0 ? sqrt(spike) * solution->direction[j] / weight_at(o, j) : 0;
    if (o->live < o->length && (solution->latent || solution->described))
        TRY(fill_constant_columns(problem, solution, estimate));
    result_text(job->result, "model", planted_options_get(job->options, "model"));
    result_text(job->result, "method", solution->method);
    result_number(job->result, "amplitude", o->unit * sqrt(dot(estimate, estimate, o->length)));
    rescale(estimate, o->unit, o->length);
    result_number(job->result, "noise",
                  o->noise_given ? option_number(job->options, "noise") : noise_in_user_units(o));
    if (o->model == MODEL_WISHART && !o->callback)
        result_vector(job->result, "column_means", o->data.mean, o->length);
    result_number(job->result, "constant_columns", (double)(o->length - o->live));
    result_number(job->result, "data_passes", (double)o->passes);
    return solution->cosine > 0 || option_is(job->options, "method", "auto")
               ? report_uncertainty(problem, solution, spike)
               : PLANTED_OK;
}
