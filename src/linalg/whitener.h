/* A linear map that makes correlated noise white, without forming a square matrix.
 *
 * It is a lower triangular matrix with a few bands, followed by a shrinkage along a few orthonormal
 * factors. The bands subtract from each coordinate its autoregression on earlier ones. A
 * coordinate that carries no information has a zero row and a zero column. */
#ifndef PLANTED_LINALG_WHITENER_H
#define PLANTED_LINALG_WHITENER_H

#include "kernels/kernels.h"

enum { BANDS_MAX = 129, FACTORS_MAX = 128 };

typedef struct {
    int64_t length;
    int bands;               /* with none, this part is the identity */
    int64_t lags[BANDS_MAX]; /* the first is 0 */
    float *taps;             /* taps[b * length + j] is the entry in row j and column j - lags[b] */
    int factor_count;
    float *factors;           /* factor_count x length */
    float gains[FACTORS_MAX]; /* multiply the component along each factor */
} Whitener;

static inline bool whitener_is_identity(const Whitener *w) {
    return w->bands == 0 && w->factor_count == 0;
}

static inline bool whitener_is_diagonal(const Whitener *w) {
    return w->bands <= 1 && w->factor_count == 0;
}

static inline double whitener_diagonal(const Whitener *w, int64_t j) {
    return w->bands ? w->taps[j] : 1;
}

/* The mean variance of W z for standard normal z, over the coordinates that carry information. It
 * ignores the factors, which span few directions. */
double whitener_mean_gain(const Whitener *whitener);

/* out = W in. The two may not overlap. */
void whiten(const Whitener *whitener, const float *in, float *out);

/* out = W' in, and `in` is overwritten. */
void whiten_transposed(const Whitener *whitener, float *in, float *out);

/* Undoes `whiten`, in place. Coordinates without information become zero. */
void unwhiten(const Whitener *whitener, float *x);

/* The same for contiguous rows, and far quicker for many. `scratch` is as large as `rows`. */
void unwhiten_rows(const Whitener *whitener, float *rows, int64_t count, float *scratch);

#endif
