/* The covariance of chosen rows, after they are weighted and whitened. */
#ifndef PLANTED_SPIKE_NOISE_COVARIANCE_H
#define PLANTED_SPIKE_NOISE_COVARIANCE_H

#include "linalg/whitener.h"
#include "spike/data/samples.h"

typedef struct {
    Samples *samples;
    Selection selection;
    const Whitener *whitener;
    double freedom;
    const float *weights[SETS_MAX];
    /* The sum of a part's rows over the root of their weight. Subtracting its outer product centres
     * them. */
    float *part_sums[SETS_MAX];
    float *formed; /* the covariance before whitening, if it has been formed */
    float *filters, *images;
} WhitenedCovariance;

/* For blocks of up to `capacity` vectors. It borrows the whitener and the rows' weights. */
planted_status whitened_open(Samples *samples, Selection selection, const Whitener *whitener,
                             int64_t capacity, WhitenedCovariance *covariance);

/* out = C v for each of the `count` rows v of `in`. */
planted_status whitened_apply(WhitenedCovariance *covariance, const float *in, int64_t count,
                              float *out);

/* out (count x count) = V C V' for the rows V of `in`, in half the work of C V. The selection must
 * be all of the data's rows, and no others. */
planted_status whitened_reduce(WhitenedCovariance *covariance, const float *in, int64_t count,
                               double *out);

/* Announces about this many products. If it is cheaper, the covariance is then formed once. */
planted_status whitened_expect(WhitenedCovariance *covariance, int64_t passes);

/* The diagonal of C. */
planted_status whitened_variances(Samples *samples, Selection selection, const Whitener *whitener,
                                  double *variances);

#endif
