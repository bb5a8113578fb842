#include "spike/steady/estimate.h"

#include "linalg/vectors.h"
#include "special/cosine.h"
#include "special/frequencies.h"
#include "spike/report/restore.h"
#include "spike/solvers/posterior.h"
#include "spike/solvers/templates.h"
#include "spike/structure/smooth.h"

/* With few blocks, a coefficient's variance is averaged with its neighbours' until it rests on
 * about this many squares. That gives it to sqrt(2/40), or 22%; more would blur the noise's
 * peaks. */
enum { NOISE_TERMS = 40 };

/* Rounds of denoising. The first half lets the amplitude and any chains converge, and the second is
 * averaged. bench/spike_constants.py tries more and fewer. */
enum { ROUNDS = 16 };

/* The prior odds that a signal has the sign of the prior's examples. It is a convention, and the
 * data overrule it once the opposite sign's squared score leads by 2 log 100, or 9.2. */
static const double same_sign_odds = 100;

/* The variance of each cosine coefficient of the mean, from the scatter of the blocks. */
static planted_status noise_of_mean(const Sums *sums, double *noise) {
    const Samples *s = sums->samples;
    const Job *job = s->job;
    const int64_t n = s->length, units = sums->about_null.units;
    const Frequency *frequencies = sort_frequencies(job->scratch, &s->shape);
    double *rough = NEW(job->scratch, double, n);
    float *cosines = NULL;
    TRY(to_cosines(s, sums->about_mean, units, &cosines));
    for (int64_t set = 0, first = 0; set < s->set_count; first += sums->blocks.count[set++]) {
        const int64_t count = sums->blocks.count[set];
        const double *weights = sums->weights + first,
                     whole = mean_of(weights, count) * (double)count,
                     seen = 1 - s->sets[set].missing.share,
                     factor = 1 / (square(whole) - dot(weights, weights, count)) /
                              (s->sets[set].missing.imputed ? seen : square(seen));
        for (int64_t i = 0; i < count * n; i++)
            rough[i % n] += factor * square(cosines[first * n + i]);
    }
    const int64_t reach = NOISE_TERMS / sums->blocks.count[DATA];
    for (int64_t k = 0; k < n; k++) {
        double sum = 0, weight = 0;
        for (int64_t near = larger(0, k - reach); near <= smaller(n - 1, k + reach); near++) {
            const double closeness = (double)(reach + 1) - fabs((double)(near - k));
            sum += closeness * rough[frequencies[near].place];
            weight += closeness;
        }
        noise[frequencies[k].place] = sum / weight;
    }
    return PLANTED_OK;
}

planted_status shrink_smoothly(const Observation *o, const Sums *sums, const float *mean,
                               Solution *solution) {
    const Job *job = o->job;
    const int64_t n = o->length;
    const Shape *shape = &o->samples.shape;
    double *noise = NEW(job->scratch, double, n), variance = 0;
    float *gains = NEW(job->scratch, float, n), *smoothed = CLONE(job->scratch, float, mean, n);
    TRY(estimate_create(job, n, &solution->estimate));
    TRY(noise_of_mean(sums, noise));
    TRY(cosine_transform(shape, TO_COSINES, smoothed, 1, job->scratch, job->error));
    TRY(learn_smooth_gains(job, &(NoisySignal){shape, smoothed, .noise = noise}, gains, &variance));
    times_f32(smoothed, smoothed, gains, n);
    TRY(cosine_transform(shape, FROM_COSINES, smoothed, 1, job->scratch, job->error));
    const DataMatrix *data = &o->samples.sets[DATA];
    Estimate *estimate = &solution->estimate;
    for (int64_t j = 0; j < n; j++) {
        estimate->mean[j] = smoothed[j] * o->samples.active[j];
        estimate->variances[j] =
            o->noise_model.uneven_columns ? data->energies[j] : o->samples.active[j];
    }
    rescale(estimate->variances, variance / (mean_of(estimate->variances, n) * (double)n), n);
    estimate->energy = dot(estimate->mean, estimate->mean, n) + variance;
    estimate->has_error = true;
    solution->steady_method = STEADY_SMOOTH;
    return PLANTED_OK;
}

/* Unlike a spike of varying strength, a steady signal has a sign that the data can show. */
static double sign_of_signal(const Bank *bank, const float *white, double variance) {
    const double log_odds = log(same_sign_odds);
    const Rows signals = bank_rows(bank, TEMPLATES_MAX);
    double highest = 0, lowest = 0;
    for (int64_t j = 0; j < signals.count; j++) {
        const double product = dot_f32(signals.data + j * signals.width, white, signals.width);
        highest = fmax(highest, product);
        lowest = fmin(lowest, product);
    }
    return square(lowest) - square(highest) > 2 * log_odds * variance ? -1 : 1;
}

planted_status denoise_by_prior(const Problem *problem, const float *white, double variance,
                                Solution *solution, double *described_share) {
    const Observation *o = problem->observation;
    const int64_t n = o->length;
    const double sign = sign_of_signal(problem->bank, white, variance);
    float *f = NEW(problem->job->scratch, float, n);
    PosteriorAverage average;
    TRY(posterior_begin(problem, ROUNDS, solution, &average));
    scale_f32(f, sign, white, n);
    for (int round = 0; round < ROUNDS; round++)
        TRY(posterior_step(&average, f, variance));
    posterior_finish(&average);
    const double energy = energy_beyond_noise(dot_f32(f, f, n), (double)o->active_count, variance);
    *described_share = square(dot_f32(f, solution->described, n)) / fmax(energy, variance);
    solution->spike = solution->posterior.energy;
    solution->steady_method = STEADY_POSTERIOR;
    TRY(restore_solution(problem, solution));
    rescale(solution->estimate.mean, sign, n);
    return PLANTED_OK;
}
