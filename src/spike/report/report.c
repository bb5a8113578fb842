#include "spike/report/report.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "prior/generator.h"
#include "prior/sample.h"
#include "spike/noise/imputation.h"
#include "spike/report/basis.h"
#include "spike/report/noise_level.h"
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

/* Two unit vectors with cosine c have a squared distance of 2 (1 - c). The estimate's variances
 * share that out among the coordinates. Returns the predicted cosine. */
static double set_uncertainty(const Observation *o, const Solution *solution, double *spread) {
    const Estimate *e = &solution->estimate;
    const int64_t n = o->length;
    /* Cells that were imputed from the estimate seem to confirm it, but add no information. */
    const bool is_fed_back =
        o->noise_model.imputed_with_spike && !solution->used_mask && !o->settings->steady;
    const double variance = mean_of(e->variances, n) * (double)n + 1e-300,
                 known = dot(e->mean, e->mean, n) *
                         (is_fed_back ? square(1 - o->samples.sets[DATA].missing.share) : 1),
                 cosine = e->has_error && (!solution->is_unfounded || solution->allows_for_miss) &&
                                  !o->noise_model.unmodelled
                              ? sqrt(known / (known + variance)) * (1 - solution->mixing_loss)
                              : 0;
    for (int64_t j = 0; j < n; j++)
        spread[j] = column_is_active(o, j)
                        ? o->unit * sqrt(2 * (1 - cosine) * e->energy * e->variances[j] / variance)
                        : NAN;
    return cosine;
}

static planted_status report_uncertainty(const Problem *problem, const Solution *solutions) {
    const Observation *o = problem->observation;
    planted_result *result = o->job->result;
    const int64_t n = o->length, count = reported_count(problem);
    double *first = result_new_vector(result, &spike_keys.uncertainty, n),
           *cosines = result_new_vector(result, &spike_keys.predicted_cosines, count),
           *spreads =
               result_new_matrix(result, &spike_keys.uncertainties, PLANTED_FLOAT64, count, n);
    TRY(job_memory(o->job));
    const double cosine = set_uncertainty(o, solutions, first);
    for (int j = 0; j < count; j++)
        cosines[j] = set_uncertainty(o, solutions + j, spreads + j * n);
    result_number(result, &spike_keys.predicted_cosine, cosine);
    if (cosine > 0 && o->noise_model.rare_events)
        result_warn(result,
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
    rescale(direction, 1 / o->unit, n);
    normalise(direction, n);
    narrow(unit, direction, n);
    whiten(&o->noise_model.signal, unit, white);
    whiten_transposed(&o->noise_model.whitener, white, unit);
    widen(weights, unit, n);
    rescale(weights, 1 / dot(weights, direction, n), n);
    return PLANTED_OK;
}

/* Squares in the user's units could overflow. */
static double norm_of(const double *estimate, int64_t n, double unit) {
    double energy = 0;
    for (int64_t j = 0; j < n; j++)
        energy += square(estimate[j] / unit);
    return unit * sqrt(energy);
}

/* The estimate in the user's units. */
static planted_status write_estimate(const Problem *problem, const Solution *solution,
                                     double *estimate) {
    const Observation *o = problem->observation;
    COPY(estimate, solution->estimate.mean, o->length);
    if (o->active_count < o->length && (solution->latent || solution->described))
        TRY(fill_constant_columns(problem, solution, estimate));
    rescale(estimate, o->unit, o->length);
    return PLANTED_OK;
}

static planted_status report_estimates(const Problem *problem, const Solution *solutions) {
    const Observation *o = problem->observation;
    planted_result *result = o->job->result;
    const int64_t n = o->length, count = reported_count(problem);
    double *first = result_new_vector(result, &spike_keys.estimate, n),
           *amplitudes = result_new_vector(result, &spike_keys.amplitudes, count),
           *estimates = result_new_matrix(result, &spike_keys.estimates, PLANTED_FLOAT64, count, n);
    TRY(job_memory(o->job));
    TRY(write_estimate(problem, solutions, first));
    for (int j = 0; j < count; j++) {
        if (j) TRY(write_estimate(problem, solutions + j, estimates + j * n));
        amplitudes[j] = norm_of(j ? estimates + j * n : COPY(estimates, first, n), n, o->unit);
    }
    result_number(result, &spike_keys.components, (double)count);
    result_number(result, &spike_keys.amplitude, norm_of(first, n, o->unit));
    return report_score_weights(o, first);
}

static void report_method(const Problem *problem, const Solution *solutions) {
    const Observation *o = problem->observation;
    planted_result *result = o->job->result;
    if (!o->settings->tested)
        result_text(result, &spike_keys.finding,
                    "An estimate, untested: "
                    "only " OPTION("method auto") " checks that there is a spike at all");
    result_text(result, &spike_keys.model, choice_name(CHOICES(SPIKE_MODELS), o->model));
    result_text(result, &spike_keys.method,
                o->settings->steady ? choice_name(CHOICES(STEADY_METHODS), solutions->steady_method)
                                    : choice_name(CHOICES(SPIKE_METHODS), solutions->method));
    if (problem->count > 1)
        result_text(result, &spike_keys.basis, choice_name(CHOICES(BASES), solutions->basis));
    if (problem->prior || !o->settings->tested || o->settings->steady) return;
    result_text(result, &spike_keys.structure,
                choice_name(CHOICES(STRUCTURES), solutions->structure));
    result_list(result, &spike_keys.structures);
    for (int j = 0; j < reported_count(problem); j++)
        result_append(result, &spike_keys.structures, "%s",
                      choice_name(CHOICES(STRUCTURES), solutions[j].structure));
}

planted_status report_solutions(const Problem *problem, Solution *solutions) {
    const Job *job = problem->job;
    Observation *o = problem->observation;
    double energy = 0;
    for (Solution *s = solutions; s < solutions + problem->count; s++) {
        double share = 1;
        if (!s->estimate.mean) TRY(restore_solution(problem, s));
        TRY(seen_share(o, s, &share));
        energy += s->estimate.energy /= share;
    }
    TRY(arrange_solutions(problem, solutions));
    report_method(problem, solutions);
    TRY(report_estimates(problem, solutions));
    if (solutions->cosine > 0 || solutions->method == METHOD_PCA || o->settings->tested)
        TRY(report_uncertainty(problem, solutions));
    TRY(report_spectrum(problem));
    TRY(samples_dither(&o->samples, NULL));
    TRY(report_noise_level(problem, energy));
    result_number(job->result, &spike_keys.constant_columns, (double)(o->length - o->active_count));
    result_number(job->result, &spike_keys.data_passes, (double)observation_passes(o));
    return report_samples(o);
}
