#include "spike/noise/components.h"

#include "linalg/dense.h"
#include "linalg/lanczos.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "special/cosine.h"
#include "spike/data/frequencies.h"

/* Lanczos needs about two steps for each eigenvalue that stands apart, and some more to lift the
 * last of them clear of the rest. */
enum { STEPS_PER_COMPONENT = 2, SPARE_STEPS_MIN = 3, SPARE_STEPS_MAX = 12 };

/* Most of the dimensions must be left to show the noise, so components take at most one in so
 * many. */
enum { DIMENSIONS_PER_COMPONENT = 4 };

/* The cosines that count as smooth. With fewer a narrow bump lies outside their span, and with more
 * the noise among them hides it. See bench/spike_constants.py. */
enum { SMOOTH_DIRECTIONS = 32 };

/* A sinusoid of any phase has over 0.9 of its energy in its six largest cosines;
 * bench/spike_theory.py checks that. A component is a wave if those hold this share of its signal,
 * which leaves room for the error in that signal's estimate. */
enum { WAVE_COSINES = 6 };
static const double wave_share_min = 2.0 / 3;

/* The entries of a sinusoid have a kurtosis of 1.5, and those of noise 3. A vector above this,
 * which allows for chance, is concentrated in a part of the sample. */
static const double wave_kurtosis_max = 4;

planted_status components_create(const Samples *s, int capacity, Components *c) {
    *c = (Components){capacity, .margin = 1,
                      .vectors = NEW(s->job->scratch, float, capacity * s->length),
                      .variances = NEW(s->job->scratch, double, s->length)};
    return job_memory(s->job);
}

/* Starts with every eigenvalue as a spike, and iterates between the noise and the spikes. */
static void count_components(Components *c, double trace) {
    const double floor = noise_floor * trace / c->regime.length;
    COPY(c->spikes, c->values, c->found);
    for (int round = 0; round < FIXED_POINT_ROUNDS; round++) {
        double rest = trace;
        for (int k = 0; k < c->found; k++)
            rest -= c->spikes[k];
        const double variance = fmax(floor, rest / c->regime.length);
        c->regime.noise = sqrt(variance);
        c->count = 0;
        for (int k = 0; k < c->found; k++) {
            const double excess = c->values[k] - variance;
            c->spikes[k] = excess > noise_edge(c->regime) ? spike_behind(c->regime, excess) : 0;
            c->count += eigenvalue_p_value(c->regime, c->values[k] / c->margin - variance) <
                        model_test_level;
        }
    }
}

static planted_status apply_to_one(void *covariance, const float *in, float *out) {
    return whitened_apply(covariance, in, 1, out);
}

planted_status find_components(Samples *s, Selection selection, const Whitener *whitener,
                               Components *c) {
    const Job *job = s->job;
    const ArenaBlock *mark = job->scratch->newest;
    WhitenedCovariance covariance;
    TRY(whitened_open(s, selection, whitener, 1, &covariance));
    TRY(whitened_variances(s, selection, whitener, c->variances));
    c->regime = (Regime){MODEL_WISHART, (double)s->active_count, fmax(1, covariance.freedom), 1};
    const int64_t room =
        larger(1, smaller(s->active_count, (int64_t)covariance.freedom) / DIMENSIONS_PER_COMPONENT);
    RitzPairs pairs = {(int)smaller(c->capacity, room), c->values, .vectors = c->vectors};
    const int steps = STEPS_PER_COMPONENT * pairs.count;
    draw_normals((RngKey){job->seed, PURPOSE_START, 2}, c->vectors, s->length);
    times_f32(c->vectors, c->vectors, s->active, s->length);
    TRY(lanczos_leading(&(Operator){s->length, apply_to_one, &covariance},
                        (Precision){eigenvector_tolerance, steps + SPARE_STEPS_MIN},
                        steps + SPARE_STEPS_MAX, &pairs, job->scratch, job->error));
    c->found = pairs.count;
    c->converged = pairs.converged;
    count_components(c, mean_of(c->variances, s->length) * (double)s->length);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status find_smooth_component(Samples *s, const Whitener *whitener, Components *c) {
    const Job *job = s->job;
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = s->length,
                  rank = larger(1, smaller(SMOOTH_DIRECTIONS, n / DIMENSIONS_PER_COMPONENT));
    float *basis = NEW(job->scratch, float, rank *n), *images = NEW(job->scratch, float, rank *n);
    double reduced[SMOOTH_DIRECTIONS * SMOOTH_DIRECTIONS], values[SMOOTH_DIRECTIONS];
    WhitenedCovariance covariance;
    TRY(whitened_open(s, all_sets(s), whitener, rank, &covariance));
    TRY(smoothest_directions(job, &s->shape, rank, basis));
    TRY(whitened_apply(&covariance, basis, rank, images));
    for (int64_t i = 0; i < rank * rank; i++)
        reduced[i] = dot_f32(basis + i / rank * n, images + i % rank * n, n);
    TRY(symmetric_eigen(reduced, rank, values, job->error));
    ZERO(c->vectors, n);
    for (int64_t i = 0; i < rank; i++)
        add_scaled_f32(c->vectors, reduced[i], basis + i * n, n);
    times_f32(c->vectors, c->vectors, s->active, n);
    c->found = c->count = normalise_f32(c->vectors, n) > 0;
    c->values[0] = values[0];
    /* Part of this eigenvalue is noise. The diagnostics put back that much, given as `noise`. */
    const Regime among_smooth = {MODEL_WISHART, (double)rank, covariance.freedom,
                                 sqrt(mean_of(values, rank))};
    c->regime.noise = sqrt(
        fmax(0, values[0] - spike_behind(among_smooth, values[0] - square(among_smooth.noise))));
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

static bool is_wave(float *cosines, const Frequency *frequencies, int64_t n, double signal_share) {
    double energy = 0;
    for (int taken = 0; taken < WAVE_COSINES; taken++) {
        const Frequency *largest = frequencies;
        for (const Frequency *f = frequencies; f < frequencies + n; f++)
            if (fabsf(cosines[f->place]) > fabsf(cosines[largest->place])) largest = f;
        if (largest->radius >= HALF_PERIODS_MIN) energy += square(cosines[largest->place]);
        cosines[largest->place] = 0;
    }
    return energy > signal_share * wave_share_min;
}

bool is_local(const float *unit, int64_t n) {
    double fourth = 0;
    for (int64_t j = 0; j < n; j++)
        fourth += square(square(unit[j]));
    return (double)n * fourth > wave_kurtosis_max;
}

planted_status discard_waves(const Samples *s, Components *c) {
    if (c->count == 0) return PLANTED_OK;
    const Job *job = s->job;
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = s->length;
    const Frequency *frequencies = sort_frequencies(job->scratch, &s->shape);
    float *cosines = CLONE(job->scratch, float, c->vectors, c->count *n);
    TRY(job_memory(job));
    TRY(cosine_transform(&s->shape, TO_COSINES, cosines, c->count, job->scratch, job->error));
    int kept = 0;
    for (int k = 0; k < c->count; k++) {
        if (!is_local(c->vectors + k * n, n) &&
            is_wave(cosines + k * n, frequencies, n, component_overlap(c, k)))
            continue;
        if (kept < k) COPY(c->vectors + kept * n, c->vectors + k * n, n);
        c->values[kept] = c->values[k];
        c->spikes[kept++] = c->spikes[k];
    }
    c->found = c->count = kept;
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

Whitener whitener_with(const Whitener *whitener, const Components *c) {
    Whitener out = *whitener;
    out.factor_count = c->count;
    out.factors = c->vectors;
    /* New rows hold only the part of a spike that lies along its estimated direction. */
    for (int k = 0; k < c->count; k++)
        out.gains[k] =
            (float)(1 / sqrt(1 + c->spikes[k] * component_overlap(c, k) / square(c->regime.noise)));
    return out;
}
