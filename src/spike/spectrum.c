#include "spike/spectrum.h"

#include "linalg/vectors.h"
#include "random/rng.h"

/* Whitened real noise still has a few eigenvalues past the edge, but they lie close together. So
 * there a spike's must also be this many times the first of those that are not asked for. It is
 * empirical; see bench/spike_constants.py. */
static const double eigenvalue_ratio_min = 1.25;

/* Lanczos takes about 8 products for a clear spike and 45 for a faint one, so it expects their
 * geometric mean, and a few for each further pair. A tested recovery has found its clear spikes
 * while fitting the noise, so it is left with a faint one, and with its solver's products. */
enum { LANCZOS_PASSES = 20, TESTED_PASSES = 50, PASSES_PER_PAIR = 4 };

/* The least Lanczos steps. A tested recovery takes more, to bring out a second spike as well. */
enum { STEPS_MIN = 4, TESTED_STEPS_MIN = 20 };

/* Near the noise, eigenvalues crowd and precise vectors are slow to find. This error in angle is
 * still far below such a vector's statistical one, and a clear spike converges much further in the
 * least steps. */
static const double rough_tolerance = 0.03;

/* A start from known components has this much of a random vector added, so that Lanczos can still
 * reach a further spike. */
static const double random_start_share = 0.1;

static void choose_start(const Observation *o, const Components *known, float *start) {
    const int64_t n = o->length;
    draw_normals((RngKey){o->job->seed, PURPOSE_START, 0}, start, n);
    if (known->count) scale_f32(start, random_start_share / sqrt((double)n), start, n);
    for (int k = 0; k < known->count; k++)
        add_scaled_f32(start, 1, known->vectors + k * n, n);
    if (o->active_count < n) times_f32(start, start, o->samples.active, n);
}

static planted_status find_pairs(Observation *o, const Components *known, Precision precision,
                                 Spectrum *top) {
    const Operator matrix = observation_matrix(o);
    TRY(observation_expect(o, (o->settings->tested ? TESTED_PASSES : LANCZOS_PASSES) +
                                  PASSES_PER_PAIR * (precision.pairs - 1)));
    choose_start(o, known, top->vectors);
    return lanczos(&matrix, precision, top, o->job->scratch, o->job->error);
}

/* Those that are asked for must converge. If their count is open, so must one more than stand
 * out, whose eigenvalue ends the count. */
static int pairs_needed(const Observation *o, const Components *known) {
    return o->settings->components ? o->settings->components : known->count + 1;
}

static planted_status find_top(Observation *o, const Components *known, int capacity) {
    Components *c = &o->top;
    const Precision precision = {
        o->settings->tested ? rough_tolerance : eigenvector_tolerance, pairs_needed(o, known),
        .least_steps =
            (int)larger(o->settings->tested ? TESTED_STEPS_MIN : STEPS_MIN, 2 * capacity)};
    *c = (Components){.margin = known->margin > 0 ? known->margin : 1, .regime = regime_of(o)};
    TRY(components_grow(o->job, o->length, capacity, c));
    Spectrum top = {capacity, .values = c->values, .vectors = c->vectors};
    TRY(find_pairs(o, known, precision, &top));
    c->found = top.count;
    c->converged = top.converged;
    count_components(c, o->energy, o->noise_given);
    return PLANTED_OK;
}

planted_status observation_top(Observation *o) {
    const NoiseSettings *settings = &o->settings->noise_model;
    Components known = o->noise_model.spikes;
    if (o->top.found) return PLANTED_OK;
    if (known.converged >= pairs_needed(o, &known) && known.found > settings->spikes) {
        o->top = known;
        return PLANTED_OK;
    }
    int capacity = (int)larger(settings->spikes, pairs_needed(o, &known)) + 1;
    capacity = (int)larger(capacity, known.count + 1);
    for (;;) {
        TRY(find_top(o, &known, capacity));
        const int wanted = components_wanted(&o->top, settings->most_spikes);
        if (wanted == capacity || !observation_is_ideal(o)) return PLANTED_OK;
        known = o->top;
        capacity = wanted;
    }
}

planted_status observation_spectrum(Observation *o, int *count, double *values) {
    const ArenaBlock *mark = o->job->scratch->newest;
    Spectrum top = {*count, .values = values,
                    .vectors = NEW(o->job->scratch, float, *count * o->length)};
    const Operator matrix = observation_matrix(o);
    TRY(job_memory(o->job));
    choose_start(o, &o->top, top.vectors);
    TRY(lanczos(&matrix, (Precision){rough_tolerance, *count, .least_steps = STEPS_MIN}, &top,
                o->job->scratch, o->job->error));
    *count = top.count;
    arena_rewind(o->job->scratch, mark);
    return PLANTED_OK;
}

bool top_is_spike(const Observation *o, int k) {
    const Regime regime = regime_of(o);
    if (k >= o->top.found) return false;
    const Eigenvalue e = later_eigenvalue(regime, k, o->top.values[k]);
    const int next =
        (int)larger(k + 1, o->settings->components ? o->settings->components : o->top.count);
    return e.excess > noise_edge(e.regime) &&
           (observation_is_ideal(o) || next >= o->top.found ||
            o->top.values[k] > eigenvalue_ratio_min * o->top.values[next]);
}

/* A covariance C has v'Cv >= (v'Cu)^2 / u'Cu, and Cu is u times its eigenvalue, to the tolerance.
 */
double least_energy_along(const Observation *o, const float *unit) {
    if (o->model != MODEL_WISHART || o->top.converged < 1) return -INFINITY;
    const double cosine = fabs(dot_f32(unit, o->top.vectors, o->length)) - rough_tolerance;
    return o->top.values[0] * square(fmax(0, cosine)) - square(o->noise);
}

double observation_refit_noise(Observation *o, double rayleigh) {
    const Components *known = o->top.found ? &o->top : &o->noise_model.spikes;
    double spikes[FACTORS_MAX];
    COPY(spikes, known->spikes, FACTORS_MAX);
    for (int round = 0; round < FIXED_POINT_ROUNDS && !o->noise_given; round++) {
        const double before = square(o->noise);
        spikes[0] = fmax(rayleigh, 0);
        o->noise = fmax(sqrt(noise_floor), noise_beside(regime_of(o), o->energy, spikes,
                                                        (int)larger(1, known->count)));
        if (o->model == MODEL_WISHART) rayleigh += before - square(o->noise);
    }
    return rayleigh;
}

void observation_refit_noise_at_top(Observation *o) {
    o->top.regime = regime_of(o);
    count_components(&o->top, o->energy, o->noise_given);
    o->noise = o->top.regime.noise;
}
