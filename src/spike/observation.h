/* The data as every solver sees them: the operator M, whose expectation is y y'.
 *
 *   wishart:  M = covariance - sigma^2 I        wigner:  M = Y
 *
 * Solvers work in internal units, in which the noise is at most about 1 and is the same in every
 * column. Coordinate i of a spike in the user's units is its internal value * unit / weights[i]. */
#ifndef PLANTED_SPIKE_OBSERVATION_H
#define PLANTED_SPIKE_OBSERVATION_H

#include "linalg/lanczos.h"
#include "planted/spike.h"
#include "spike/data_matrix.h"

typedef enum { MODEL_WISHART, MODEL_WIGNER } SpikeModel;

typedef struct {
    const Job *job;
    SpikeModel model;
    int64_t length, live; /* columns, and those of them that are not constant */
    double freedom;       /* samples, less one if centred */
    double unit;
    float *weights; /* NULL for all ones; zero for a constant column */
    double noise;   /* sigma or nu */
    double energy;  /* the covariance's trace, or |Y|_F^2 */
    bool noise_given, equalised;
    int64_t passes;

    Spectrum top; /* of M, once `observation_top` has run */

    DataMatrix data;
    planted_operator callback;
    void *context;
    double factor; /* takes the source's products to internal units */
    float *formed, *weighted;
} Observation;

/* The most vectors that one call of `observation_apply` takes. */
enum { BLOCK_MAX = 64 };

planted_status observe_matrix(const Job *job, const planted_matrix *matrix, Share share,
                              Observation *observation);
planted_status observe_operator(const Job *job, planted_operator apply, void *context,
                                int64_t length, int64_t freedom, Observation *observation);

/* out = M v for each of the `count` rows v of `in`. */
planted_status observation_apply(Observation *observation, const float *in, int64_t count,
                                 float *out);

/* Forms the covariance, if that is cheaper than this many passes and needs little memory. */
planted_status observation_expect(Observation *observation, int64_t passes);

/* Finds `top`, unless it is known. */
planted_status observation_top(Observation *observation);

/* Until a spike is found, its energy counts as noise. Given u'Mu for its direction u, this corrects
 * the noise, and returns u'Mu for the corrected M. */
double observation_settle(Observation *observation, double strength);

/* The same from `top`, allowing for the noise that lifts a top eigenvalue. Returns the squared
 * amplitude of a spike that would put the eigenvalue where it is. */
double observation_settle_top(Observation *observation);

#endif
