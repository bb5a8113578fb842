#include "spike/report/report.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "prior/generator.h"
#include "prior/sample.h"
#include "spike/noise/imputation.h"
#include "spike/report/restore.h"
#include "spike/report/samples.h"

/* The prior's draws from which constant columns are predicted. Long signals get fewer, to bound the
 * memory. */
enum { REGRESSION_DRAWS = 256, REGRESSION_DRAWS_MIN = 16, REGRESSION_FLOATS_MAX = 1 << 22 };

/* The ridge on unit draws stands for the estimate's own error; see bench/spike_constants.py. A lone
 * draw needs one only in case it is zero in all the other columns. */
static const double draws_ridge = 0.05, lone_draw_ridge = 1e-9;

/* Constant columns say nothing, so there the estimate comes from the prior. The other columns are
 * fitted by ridge regression on the prior's draws, or on G at the solution's latent, and the fit is
 * extended to the constant ones. */
static planted_status fill_constant_columns(const Problem *problem, const Solution *solution,
                                            double *estimate) {
    const Job *job = problem->job;
    const float *active = problem->observation->samples.active;
    const int64_t n = problem->observation->length,
                  count = solution->latent
                              ? 1
                              : larger(REGRESSION_DRAWS_MIN,
                                       smaller(REGRESSION_DRAWS, REGRESSION_FLOATS_MAX / n));
    float *draws = NEW(job->scratch, float, count *n);
    double *seen = NEW(job->scratch, double, count *n),
           *gram = NEW(job->scratch, double, count *count),
           *shares = NEW(job->scratch, double, count);
    TRY(job_memory(job));
    if (solution->latent)
        TRY(generate(problem->prior, solution->latent, 1, draws, 1, job->scratch, job->error));
    else
        TRY(prior_draw(job, problem->prior, (RngKey){job->seed, PURPOSE_BANK, 0}, count, draws));
    for (int64_t i = 0; i < count; i++)
        normalise_f32(draws + i * n, n);
    for (int64_t i = 0; i < count * n; i++)
        seen[i] = active[i % n] > 0 ? draws[i] : 0;
    matrix_product(count, count, n, 1, seen, AS_IS, seen, TRANSPOSED, 0, gram);
    for (int64_t i = 0; i < count; i++)
        gram[i * count + i] += count > 1 ? draws_ridge : lone_draw_ridge;
    matrix_vector(seen, count, n, AS_IS, estimate, shares);
    if (!cholesky(gram, count))
        return BAD_DATA(job->error, "the prior's output is NaN or overflows");
    cholesky_solve(gram, count, shares, 1);
    for (int64_t i = 0; i < count * n; i++)
        if (active[i % n] == 0) estimate[i % n] += shares[i / n] * draws[i];
    return PLANTED_OK;
}

/* The root mean square of a cell's noise, or for a Wigner matrix that times the root of its
 * size. */
static double noise_in_user_units(const Observation *o, double amplitude) {
    const NoiseModel *m = &o->noise_model;
    const double n = (double)o->active_count, cell = o->samples.unit;
    if (o->noise_given) return o->settings->noise;
    if (o->model == MODEL_WIGNER)
        return m->clipped ? cell * sqrt(n * fmax(0, 1 - square(square(amplitude) / cell / n)))
                          : o->noise * square(o->unit) / sqrt(m->kept_share);
    if (o->settings->steady) return cell;
    if (m->uneven_rows || !whitener_is_diagonal(&m->whitener))
        return cell * sqrt(fmax(0, 1 - square(amplitude / cell) / n));
    double variance = 0;
    for (int64_t j = 0; j < o->length; j++)
        if (column_is_active(o, j))
            variance +=
                1 / (whitener_diagonal(&m->whitener, j) * whitener_diagonal(&m->signal, j)) / n;
    return o->noise * o->unit * sqrt(variance);
}

/* Two unit vectors with cosine c have a squared distance of 2 (1 - c). The estimate's variances
 * share that out among the coordinates. */
static planted_status report_uncertainty(const Observation *o, const Solution *solution,
                                         double energy) {
    const Estimate *e = &solution->estimate;
    const int64_t n = o->length;
    double *spread = result_new_vector(o->job->result, &spike_keys.uncertainty, n);
    TRY(job_memory(o->job));
    /* Cells that were imputed from the estimate seem to confirm it, but add no information. */
    const bool is_fed_back =
        o->noise_model.imputed_with_spike && !solution->used_mask && !o->settings->steady;
    const double variance = mean_of(e->variances, n) * (double)n + 1e-300,
                 known = dot(e->mean, e->mean, n) *
                         (is_fed_back ? square(1 - o->samples.sets[DATA].missing.share) : 1),
                 cosine = e->has_error && !solution->is_unfounded && !o->noise_model.unmodelled
                              ? sqrt(known / (known + variance))
                              : 0;
    for (int64_t j = 0; j < n; j++)
        spread[j] = column_is_active(o, j)
                        ? o->unit * sqrt(2 * (1 - cosine) * energy * e->variances[j] / variance)
                        : NAN;
    result_number(o->job->result, &spike_keys.predicted_cosine, cosine);
    if (cosine > 0 && o->noise_model.rare_events)
        result_warn(o->job->result,
                    "the data are rare events, so a signal brings noise of its own; the predicted "
                    "cosine and the band leave that out, and are too hopeful");
    return PLANTED_OK;
}

/* The share of a spike's energy that the solver saw, beyond what the whitener allows for. */
static planted_status seen_share(Observation *o, const Solution *solution, double *share) {
    *share = o->noise_model.kept_share;
    if (o->model == MODEL_WIGNER || o->settings->steady ||
        o->samples.sets[DATA].missing.share == 0 || o->noise_model.imputed_with_spike)
        return PLANTED_OK;
    return share_left_by_missing(&o->samples, &o->noise_model.whitener, solution->direction, share);
}

/* The weights whose product with a centred row is its least-squares score along the unit
 * estimate. */
static planted_status report_score_weights(const Observation *o, const double *estimate) {
    const Job *job = o->job;
    const int64_t n = o->length;
    float *unit = NEW(job->scratch, float, n), *white = NEW(job->scratch, float, n);
    double *weights = result_new_vector(job->result, &spike_keys.score_weights, n),
           *direction = CLONE(job->scratch, double, estimate, n);
    TRY(job_memory(job));
    normalise(direction, n);
    narrow(unit, direction, n);
    whiten(&o->noise_model.signal, unit, white);
    whiten_transposed(&o->noise_model.whitener, white, unit);
    widen(weights, unit, n);
    rescale(weights, 1 / dot(weights, direction, n), n);
    return PLANTED_OK;
}

planted_status report_solution(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    Observation *o = problem->observation;
    const int64_t n = o->length;
    double *estimate = result_new_vector(job->result, &spike_keys.estimate, n), share = 1;
    TRY(job_memory(job));
    if (!solution->estimate.mean) TRY(restore_solution(problem, solution));
    TRY(seen_share(o, solution, &share));
    const double energy = solution->estimate.energy / share;
    normalise(COPY(estimate, solution->estimate.mean, n), n);
    rescale(estimate, sqrt(energy), n);
    if (o->active_count < n && (solution->latent || solution->described))
        TRY(fill_constant_columns(problem, solution, estimate));
    TRY(report_score_weights(o, estimate));
    if (!o->settings->tested)
        result_text(job->result, &spike_keys.finding,
                    "An estimate, untested: "
                    "only " OPTION("method auto") " checks that there is a spike at all");
    result_text(job->result, &spike_keys.model, choice_name(CHOICES(SPIKE_MODELS), o->model));
    result_text(job->result, &spike_keys.method,
                o->settings->steady ? choice_name(CHOICES(STEADY_METHODS), solution->steady_method)
                                    : choice_name(CHOICES(SPIKE_METHODS), solution->method));
    result_number(job->result, &spike_keys.amplitude, o->unit * sqrt(dot(estimate, estimate, n)));
    rescale(estimate, o->unit, n);
    result_number(job->result, &spike_keys.noise, noise_in_user_units(o, o->unit * sqrt(energy)));
    result_number(job->result, &spike_keys.constant_columns, (double)(n - o->active_count));
    result_number(job->result, &spike_keys.data_passes, (double)observation_passes(o));
    result_number(job->result, &spike_keys.components, 1);
    result_vector(job->result, &spike_keys.amplitudes, &(double){sqrt(dot(estimate, estimate, n))},
                  1);
    double *estimates =
        result_new_matrix(job->result, &spike_keys.estimates, PLANTED_FLOAT64, 1, n);
    TRY(job_memory(job));
    COPY(estimates, estimate, n);
    TRY(samples_dither(&o->samples, NULL));
    TRY(report_samples(o));
    return solution->cosine > 0 || o->settings->tested ? report_uncertainty(o, solution, energy)
                                                       : PLANTED_OK;
}
