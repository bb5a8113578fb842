#include "spike/noise/components.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "special/cosine.h"
#include "special/frequencies.h"

/* Lanczos needs about two steps for each eigenvalue that stands apart, and some more to lift the
 * last of them clear of the rest. */
enum { STEPS_PER_COMPONENT = 2, SPARE_STEPS_MIN = 3, SPARE_STEPS_MAX = 12 };

/* Enough of the dimensions must be left to show the noise, so components take at most one in so
 * many. */
enum { DIMENSIONS_PER_COMPONENT = 2 };

/* Each search for more components is so many times as wide, so the last one takes most of the time.
 */
enum { GROWTH = 4 };

/* A sinusoid of any phase has over 0.9 of its energy in its six largest cosines;
 * bench/spike_theory.py checks that. A component is a wave if those hold this share of its signal,
 * which leaves room for the error in that signal's estimate. */
enum { WAVE_COSINES = 6 };
static const double wave_share_min = 2.0 / 3;

/* The entries of a sinusoid have a kurtosis of 1.5, and those of noise 3. A vector above this,
 * which allows for chance, is concentrated in a part of the sample. */
static const double wave_kurtosis_max = 4;

planted_status components_create(const Samples *s, int capacity, Components *c) {
    *c = (Components){.margin = 1, .variances = NEW(s->job->scratch, double, s->length)};
    return components_grow(s->job, s->length, capacity, c);
}

planted_status components_grow(const Job *job, int64_t length, int capacity, Components *c) {
    c->capacity = capacity;
    c->found = c->count = c->converged = 0;
    c->vectors = NEW(job->scratch, float, capacity *length);
    return job_memory(job);
}

static int room_for_components(Regime r) {
    const double size = r.model == MODEL_WIGNER ? r.length : fmin(r.length, r.freedom);
    return (int)clamp(size / DIMENSIONS_PER_COMPONENT, 1, FACTORS_MAX);
}

int components_wanted(const Components *c, int limit) {
    if (c->count < c->capacity) return c->capacity;
    return (int)larger(
        c->capacity, smaller(GROWTH * c->capacity, smaller(limit, room_for_components(c->regime))));
}

/* In a small matrix the few eigenvalues that are left can be low by chance, and make the others
 * look like spikes. This factor is three standard errors of the variance that they give. */
static double noise_doubt(Regime r, int removed) {
    const double columns = r.length - removed,
                 cells = columns * (r.model == MODEL_WIGNER ? columns / 2 : r.freedom - removed);
    return 1 + 3 * sqrt(2 / fmax(1, cells));
}

/* Starts with every eigenvalue as a spike, and iterates between the noise and the spikes. */
void count_components(Components *c, double energy, bool noise_is_known) {
    Regime *r = &c->regime;
    const int most = (int)smaller(c->found, noise_is_known ? FACTORS_MAX : room_for_components(*r));
    const double least_noise = sqrt(noise_floor * energy / r->length);
    ZERO(c->spikes, FACTORS_MAX);
    for (int k = 0; k < most; k++)
        c->spikes[k] = fmax(0, c->values[k]);
    for (int round = 0; round < FIXED_POINT_ROUNDS; round++) {
        if (!noise_is_known)
            r->noise = fmax(least_noise, noise_beside(*r, energy, c->spikes, most));
        for (int k = 0; k < most; k++) {
            const double doubt = noise_is_known ? 1 : noise_doubt(*r, k + 1);
            const Eigenvalue e = later_eigenvalue(*r, k, c->values[k] / doubt);
            c->spikes[k] = e.excess > noise_edge(e.regime) && (k == 0 || c->spikes[k - 1] > 0)
                               ? spike_behind(*r, excess_of(*r, c->values[k]))
                               : 0;
        }
    }
    c->count = 0;
    while (c->count < most && c->spikes[c->count] > 0 &&
           c->values[c->count] > rounding_share * c->values[0] &&
           p_value_of(later_eigenvalue(*r, c->count, c->values[c->count] / c->margin)) <
               model_test_level)
        c->count++;
    for (int k = 0; k < c->count; k++) {
        c->overlaps[k] = square(pca_cosine(*r, c->spikes[k]));
        c->noise_parts[k] = square(r->noise);
    }
}

static planted_status apply_covariance(void *covariance, const float *in, int64_t count,
                                       float *out) {
    return whitened_apply(covariance, in, count, out);
}

planted_status find_components(Samples *s, Selection selection, const Whitener *whitener,
                               Components *c) {
    const Job *job = s->job;
    const ArenaBlock *mark = job->scratch->newest;
    WhitenedCovariance covariance;
    TRY(whitened_open(s, selection, whitener, 1, &covariance));
    TRY(whitened_variances(s, selection, whitener, c->variances));
    c->regime = (Regime){MODEL_WISHART, (double)s->active_count, fmax(1, covariance.freedom), 1};
    Spectrum top = {(int)smaller(c->capacity, room_for_components(c->regime)), .values = c->values,
                    .vectors = c->vectors};
    const int steps = STEPS_PER_COMPONENT * top.count;
    TRY(whitened_expect(&covariance, steps));
    draw_normals((RngKey){job->seed, PURPOSE_START, 2}, c->vectors, s->length);
    times_f32(c->vectors, c->vectors, s->active, s->length);
    TRY(lanczos(
        &(Operator){s->length, apply_covariance, &covariance},
        (Precision){eigenvector_tolerance, 1, steps + SPARE_STEPS_MIN, steps + SPARE_STEPS_MAX},
        &top, job->scratch, job->error));
    c->found = top.count;
    c->converged = top.converged;
    count_components(c, mean_of(c->variances, s->length) * (double)s->length, false);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status search_rows(Samples *s, Selection selection, const Whitener *whitener, Components *c,
                           CandidateSearch search, Candidates *candidates) {
    WhitenedCovariance covariance;
    TRY(whitened_open(s, selection, whitener, CANDIDATE_BLOCK, &covariance));
    search.matrix = (Operator){s->length, apply_covariance, &covariance};
    search.regime = c->regime;
    search.leading = spectrum_of(c);
    search.whitener = whitener;
    return find_candidates(s->job, &search, candidates);
}

planted_status components_from(const Samples *s, const Components *principal,
                               const Candidates *candidates, Components *c) {
    *c = *principal;
    c->capacity = c->found = c->count = candidates->count;
    c->converged = 0;
    c->vectors = candidates->vectors;
    for (int k = 0; k < c->count; k++) {
        const Eigenvalue e = candidates->each[k].eigenvalue;
        c->spikes[k] = spike_behind(e.regime, e.excess);
        c->values[k] = (e.excess + square(e.regime.noise)) * e.regime.freedom / c->regime.freedom;
        c->overlaps[k] = square(pca_cosine(e.regime, c->spikes[k]));
        /* Within a small subspace nearly all of the spike goes with its vector, so the rest of the
         * eigenvalue is noise of the same kind. */
        c->noise_parts[k] = e.regime.length + k < c->regime.length
                                ? fmax(0, c->values[k] - c->spikes[k])
                                : square(c->regime.noise);
    }
    return orthonormalise(c->vectors, c->count, s->length, s->job->scratch, s->job->error);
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
            is_wave(cosines + k * n, frequencies, n, c->overlaps[k]))
            continue;
        if (kept < k) COPY(c->vectors + kept * n, c->vectors + k * n, n);
        c->values[kept] = c->values[k];
        c->overlaps[kept] = c->overlaps[k];
        c->noise_parts[kept] = c->noise_parts[k];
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
            (float)(1 / sqrt(1 + c->spikes[k] * c->overlaps[k] / square(c->regime.noise)));
    return out;
}
