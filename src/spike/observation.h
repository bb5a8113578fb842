/* The data as every solver sees them: the operator M, whose expectation is y y'.
 *
 *   wishart:  M = covariance - sigma^2 I        wigner:  M = Y
 *
 * Solvers work in internal units, in which the rows are weighted and whitened, and the noise is at
 * most about 1. To take a spike y there, divide it by `unit` and apply `noise_model.signal`. */
#ifndef PLANTED_SPIKE_OBSERVATION_H
#define PLANTED_SPIKE_OBSERVATION_H

#include "linalg/lanczos.h"
#include "spike/noise/model.h"
#include "spike/schemas.h"
#include "spike/settings.h"

typedef struct {
    const Job *job;
    const SpikeSettings *settings;
    SpikeModel model;
    Shape shape;                  /* of one signal, without axes of extent 1 */
    int64_t length, active_count; /* columns, and those of them that are not constant */
    double freedom;               /* samples, less one if centred */
    double unit;
    double noise;  /* sigma or nu */
    double energy; /* the covariance's trace, or |Y|_F^2 */
    bool noise_given;

    Components top;   /* empty until `observation_top` has run */
    double *diagonal; /* of the covariance or the Wigner matrix; NULL for an operator */

    Samples samples; /* of no sets, for an operator */
    NoiseModel noise_model;
    WhitenedCovariance covariance;
    planted_operator callback;
    void *context;
    int64_t calls;
    double factor; /* takes the products of a Wigner matrix or an operator to internal units */
} Observation;

/* `shape` is that of one sample. */
planted_status observe_matrix(const Job *job, const SpikeSettings *settings,
                              const planted_matrix *data, const planted_matrix *background,
                              Share share, const Shape *shape, Observation *observation);
planted_status observe_operator(const Job *job, const SpikeSettings *settings,
                                planted_operator apply, void *context, int64_t length,
                                int64_t freedom, Observation *observation);

static inline Regime regime_of(const Observation *o) {
    return (Regime){o->model, (double)o->active_count, o->freedom, o->noise};
}

/* The whitener for a prior's signals; NULL if it is the identity. */
static inline const Whitener *signal_whitener(const Observation *o) {
    return whitener_is_identity(&o->noise_model.signal) ? NULL : &o->noise_model.signal;
}

static inline bool column_is_active(const Observation *o, int64_t column) {
    return whitener_diagonal(&o->noise_model.signal, column) > 0;
}

static inline int64_t observation_passes(const Observation *o) {
    return o->calls + o->samples.sets[DATA].passes;
}

/* Whether the internal noise is white and Gaussian, so that random matrix theory holds for it. */
bool observation_is_ideal(const Observation *observation);

/* out = M v for each of the `count` rows v of `in`. */
planted_status observation_apply(Observation *observation, const float *in, int64_t count,
                                 float *out);

/* out (count x count) = V M V', for the orthonormal rows V of `in`. */
planted_status observation_reduce(Observation *observation, const float *in, int64_t count,
                                  float *out);

/* The whitened covariance, or the Wigner matrix: M with the noise left in. */
Operator observation_matrix(Observation *observation);

/* Announces about this many products. If it is cheaper, the covariance is then formed once. */
planted_status observation_expect(Observation *observation, int64_t passes);

#endif
