/* The principal components that stand out from whitened noise. A strong spike makes rows and
 * columns look uneven and neighbours correlated, so the noise is judged without them. */
#ifndef PLANTED_SPIKE_NOISE_COMPONENTS_H
#define PLANTED_SPIKE_NOISE_COMPONENTS_H

#include "spike/noise/covariance.h"
#include "spike/structure/candidates.h"

/* The level of each test that chooses a noise model. A recovery makes several, so at this level
 * under 1% of white data sets get a needless model, which costs them a little power and some time.
 * bench/spike_constants.py tries others. */
static const double model_test_level = 1e-3;

static const double normal_kurtosis = 3;

/* Float32 has a precision of 1.2e-7, so its products cannot tell a smaller share of the energy from
 * zero. */
static const double noise_floor = 1e-7;

/* The error in an eigenvector's angle. It lowers a cosine by far less than sampling does, and a
 * smaller one would soon meet float32 rounding. */
static const double eigenvector_tolerance = 1e-3;

/* The noise and the spikes determine each other, by a fixed-point iteration. Each round multiplies
 * the error by about the spikes' share of the dimensions. At a half, these reach
 * `noise_floor`. */
enum { FIXED_POINT_ROUNDS = 24 };

/* A wave with fewer half periods than these in a sample cannot be told from a smooth spike. It is a
 * convention: fewer would take broad bumps for hum, and more would let slow hum pass. */
enum { HALF_PERIODS_MIN = 8 };

typedef struct {
    int capacity, found, count; /* of the `found` leading ones, the first `count` stand out */
    int converged;              /* so many have met `eigenvector_tolerance` */
    double margin;              /* an eigenvalue is divided by this before it is judged */
    float *vectors;
    double values[FACTORS_MAX];      /* eigenvalues of the covariance, or of a Wigner matrix */
    double spikes[FACTORS_MAX];      /* the squared amplitudes behind those that stand out */
    double overlaps[FACTORS_MAX];    /* the squared cosine between each vector and its spike */
    double noise_parts[FACTORS_MAX]; /* the noise's variance that goes when a vector is removed */
    Regime regime;                   /* with the noise that is left beside the spikes */
    double *variances;               /* of the whitened columns, with nothing taken out */
} Components;
_Static_assert(COMPONENTS_MAX < FACTORS_MAX, "the components must leave one to show the noise");

/* For up to `capacity` of them, which is at most FACTORS_MAX. */
planted_status components_create(const Samples *samples, int capacity, Components *components);

planted_status find_components(Samples *samples, Selection selection, const Whitener *whitener,
                               Components *components);

/* Given the eigenvalues, finds the spikes behind them, and unless it is known the noise beside
 * them. `energy` is as for `noise_beside`. */
void count_components(Components *components, double energy, bool noise_is_known);

/* How many to seek next. It is above the capacity if all that were found stand out, and the limit
 * and the size of the data allow more. */
int components_wanted(const Components *components, int limit);

/* Makes room for more. Those that were found are lost. */
planted_status components_grow(const Job *job, int64_t length, int capacity,
                               Components *components);

static inline Spectrum spectrum_of(Components *c) {
    return (Spectrum){c->found, c->converged, c->values, c->vectors};
}

/* Like `find_candidates`, for these rows and their principal components. The caller fills in the
 * search from `shape` on. */
planted_status search_rows(Samples *samples, Selection selection, const Whitener *whitener,
                           Components *components, CandidateSearch search, Candidates *candidates);

/* The candidates as orthonormal components, which borrow their vectors. */
planted_status components_from(const Samples *samples, const Components *principal,
                               const Candidates *candidates, Components *components);

/* Whether a unit vector is too peaked to be a wave. */
bool is_local(const float *unit, int64_t n);

/* Keeps only the components that are not waves of one frequency. Mains hum is such a wave, and must
 * stay in the rows for the autoregression to learn it. */
planted_status discard_waves(const Samples *samples, Components *components);

/* A whitener that also treats the components as noise. It borrows their vectors. */
Whitener whitener_with(const Whitener *whitener, const Components *components);

#endif
