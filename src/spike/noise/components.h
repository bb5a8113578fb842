/* The principal components that stand out from whitened noise. A strong spike makes rows and
 * columns look uneven and neighbours correlated, so the noise is judged without them. */
#ifndef PLANTED_SPIKE_NOISE_COMPONENTS_H
#define PLANTED_SPIKE_NOISE_COMPONENTS_H

#include "spike/noise/covariance.h"
#include "spike/theory/spiked_matrix.h"

/* How often pure white noise may fail each of the tests that choose a noise model. A wrong choice
 * costs a little power and some time, and a right one usually passes by far. */
static const double model_test_level = 1e-3;

static const double normal_kurtosis = 3;

typedef struct {
    int capacity, found, count; /* of the `found` leading ones, the first `count` stand out */
    double margin;              /* an eigenvalue is divided by this before it is judged */
    bool converged;             /* the first of them, to the precision of a solver */
    float *vectors;
    double values[FACTORS_MAX]; /* eigenvalues of the covariance */
    double spikes[FACTORS_MAX]; /* the squared amplitudes behind those that stand out */
    Setting setting;            /* its noise is that of the rest */
    double *variances;          /* of the whitened columns, with nothing taken out */
} Components;

/* For up to `capacity` of them, which is at most FACTORS_MAX. */
planted_status components_create(const Samples *samples, int capacity, Components *components);

planted_status find_components(Samples *samples, Selection selection, const Whitener *whitener,
                               Components *components);

/* The one component with the most variance among smooth directions. A smooth spike shows here long
 * before it stands out among all directions. */
planted_status find_smooth_component(Samples *samples, const Whitener *whitener,
                                     Components *components);

/* Whether a unit vector is too peaked to be a wave. */
bool is_local(const float *unit, int64_t n);

/* Keeps only the components that are not waves of one frequency. A hum is such a wave, and an
 * autoregression that was not shown it would leave it standing. */
planted_status discard_waves(const Samples *samples, Components *components);

/* The squared cosine between component k and its spike. */
static inline double component_overlap(const Components *c, int k) {
    return square(pca_cosine(c->setting, c->spikes[k]));
}

/* The whitener that also takes the components for noise. It borrows their vectors. */
Whitener whitener_with(const Whitener *whitener, const Components *components);

#endif
