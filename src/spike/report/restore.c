/* An error that is even after whitening is largest, before it, where the noise is loudest. So
 * merely undoing the whitener would put hum and drift into the estimate. Only the part that the
 * prior describes is undone exactly. The remainder goes through a Wiener filter in the user's
 * coordinates. */
#include "spike/report/restore.h"

#include "linalg/vectors.h"
#include "special/cosine.h"
#include "spike/structure/smooth.h"

/* Draws of the noise, which give its spectrum to 25%. Long signals get fewer. */
enum { NOISE_DRAWS = 32, NOISE_DRAWS_MIN = 8, NOISE_FLOATS_MAX = 1 << 22 };

/* A floor on the prior's misfit. At zero the remainder could never be learned, however clear it
 * was. */
static const double misfit_min = 1e-3;

/* A direction that does no better than noise is still written, with a squared amplitude of this
 * share of the noise's fluctuation. Any value serves that is above zero and plainly negligible. */
static const double least_spike_share = 1e-4;

/* Exact for a diagonal whitener, and otherwise for a direction whose error is unknown. */
static void restore_directly(const Observation *o, const Solution *solution, float *scratch,
                             Estimate *e) {
    const Whitener *w = &o->noise_model.signal;
    const int64_t n = o->length;
    const double cosine = whitener_is_diagonal(w) ? solution->cosine : 0;
    double total = 0;
    unwhiten(w, COPY(scratch, solution->direction, n));
    widen(e->mean, scratch, n);
    e->energy = solution->spike * dot(e->mean, e->mean, n);
    for (int64_t j = 0; j < n; j++) {
        const double share = solution->error_shares ? solution->error_shares[j] + 1e-30 : 1;
        if (!column_is_active(o, j)) continue;
        e->variances[j] = share / square(whitener_diagonal(w, j));
        total += share;
    }
    rescale(e->variances, cosine > 0 ? (1 / square(cosine) - 1) / total : 1, n);
    e->has_error = cosine > 0;
}

/* A unit vector whose cosine with the spike is c, divided by c, is the unit spike plus noise. */
static void observe_direction(const Observation *o, Solution *solution) {
    WhitenedPosterior *p = &solution->posterior;
    p->energy = p->remainder = 1;
    p->noise_variance = fmax(1e-12, 1 / square(solution->cosine) - 1) / (double)o->active_count;
    p->observed = CLONE(o->job->scratch, float, solution->direction, o->length);
    if (p->observed) scale_f32(p->observed, 1 / solution->cosine, p->observed, o->length);
}

/* Undoing this whitener also shrinks the remainder along each factor, by Wiener's rule. */
static Whitener shrinking_factors(const Observation *o, const WhitenedPosterior *p) {
    Whitener w = o->noise_model.signal;
    for (int k = 0; k < w.factor_count; k++)
        w.gains[k] *=
            (float)(1 + p->noise_variance * (double)o->active_count /
                            fmax(p->remainder * square(w.gains[k]), 1e-20 * p->noise_variance));
    return w;
}

static planted_status noise_spectrum(const Observation *o, const Whitener *w, double variance,
                                     double *spectrum) {
    const Job *job = o->job;
    const int64_t n = o->length,
                  count = larger(NOISE_DRAWS_MIN, smaller(NOISE_DRAWS, NOISE_FLOATS_MAX / n));
    float *draws = NEW(job->scratch, float, 2 * count * n);
    TRY(job_memory(job));
    draw_normals((RngKey){job->seed, PURPOSE_POSTERIOR, 1}, draws, count * n);
    unwhiten_rows(w, draws, count, draws + count * n);
    TRY(cosine_transform(&o->samples.shape, TO_COSINES, draws, count, job->scratch, job->error));
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < n; j++)
            spectrum[j] += variance * square(draws[i * n + j]) / (double)count;
    return PLANTED_OK;
}

/* Adds the filtered remainder to the estimate. `deviations` are posterior draws of the described
 * part, less their mean. They shrink at the frequencies that the data determine, where the
 * remainder would correct them. */
static planted_status add_remainder(const Problem *problem, const WhitenedPosterior *p, float *rest,
                                    float *deviations, Estimate *e) {
    const Observation *o = problem->observation;
    const Job *job = o->job;
    const Shape *shape = &o->samples.shape;
    const int64_t n = o->length;
    const Whitener w = shrinking_factors(o, p);
    double *spectrum = NEW(job->scratch, double, n), variance = 0;
    float *gains = NEW(job->scratch, float, n);
    TRY(noise_spectrum(o, &w, p->noise_variance, spectrum));
    /* Undoing the whitener magnifies any hum in the remainder. So the remainder's energy, relative
     * to the described part's, is capped at 1 or at its ratio in whitened coordinates. */
    const double described = dot(e->mean, e->mean, n),
                 least =
                     p->draw_count ? fmax(misfit_min, prior_misfit(problem->prior)) * described : 0,
                 most = described * fmax(1, p->remainder / fmax(p->energy - p->remainder,
                                                                misfit_min * p->energy));
    unwhiten(&w, rest);
    TRY(cosine_transform(shape, TO_COSINES, rest, 1, job->scratch, job->error));
    TRY(learn_smooth_gains(job, &(NoisySignal){shape, rest, spectrum, least, most}, gains,
                           &variance));
    times_f32(rest, rest, gains, n);
    TRY(cosine_transform(shape, FROM_COSINES, rest, 1, job->scratch, job->error));
    for (int64_t j = 0; j < n; j++) {
        e->mean[j] += o->samples.active[j] * rest[j];
        e->variances[j] = o->samples.active[j] * variance / (double)o->active_count;
        gains[j] = 1 - gains[j];
    }
    if (p->draw_count == 0) return PLANTED_OK;
    TRY(cosine_transform(shape, TO_COSINES, deviations, p->draw_count, job->scratch, job->error));
    for (int64_t i = 0; i < p->draw_count; i++)
        times_f32(deviations + i * n, deviations + i * n, gains, n);
    return cosine_transform(shape, FROM_COSINES, deviations, p->draw_count, job->scratch,
                            job->error);
}

static planted_status restore_posterior(const Problem *problem, Solution *solution,
                                        float *scratch) {
    const Observation *o = problem->observation;
    const WhitenedPosterior *p = &solution->posterior;
    const int64_t n = o->length;
    Estimate *e = &solution->estimate;
    float *rest = NEW(o->job->scratch, float, n),
          *space = NEW(o->job->scratch, float, p->draw_count *n);
    TRY(job_memory(o->job));
    for (int64_t i = 0; i < p->draw_count; i++)
        add_scaled_f32(scratch, 1 / (double)p->draw_count, p->draws + i * n, n);
    for (int64_t i = 0; i < p->draw_count; i++)
        add_scaled_f32(p->draws + i * n, -1, scratch, n);
    unwhiten_rows(&o->noise_model.signal, p->draws, p->draw_count, space);
    if (p->observed) mix_f32(rest, 1, p->observed, -1, scratch, n);
    unwhiten(&o->noise_model.signal, scratch);
    widen(e->mean, scratch, n);
    if (p->observed) TRY(add_remainder(problem, p, rest, p->draws, e));
    for (int64_t i = 0; i < p->draw_count; i++)
        for (int64_t j = 0; j < n; j++)
            e->variances[j] +=
                o->samples.active[j] * square(p->draws[i * n + j]) / (double)p->draw_count;
    e->energy = (dot(e->mean, e->mean, n) + mean_of(e->variances, n) * (double)n) *
                solution->spike / p->energy;
    return PLANTED_OK;
}

planted_status restore_solution(const Problem *problem, Solution *solution) {
    const Observation *o = problem->observation;
    Estimate *e = &solution->estimate;
    float *scratch = NEW(o->job->scratch, float, o->length);
    TRY(estimate_create(o->job, o->length, e));
    solution->spike = fmax(solution->spike, least_spike_share * null_spread(regime_of(o)));
    const bool has_sign = solution->posterior.draw_count > 0;
    /* A lone direction is divided by its cosine, which must then beat a random direction's. */
    const double least_cosine = has_sign ? 0 : 1 / sqrt((double)o->active_count);
    if (whitener_is_diagonal(&o->noise_model.signal) || !(solution->cosine > least_cosine)) {
        restore_directly(o, solution, scratch, e);
        return PLANTED_OK;
    }
    if (!has_sign) observe_direction(o, solution);
    TRY(restore_posterior(problem, solution, scratch));
    if (!has_sign && mean_of(e->mean, o->length) < 0) rescale(e->mean, -1, o->length);
    e->has_error = true;
    return PLANTED_OK;
}
