/* A shifted logarithm of a column. */
#ifndef PLANTED_LINK_LOGARITHM_H
#define PLANTED_LINK_LOGARITHM_H

#include <math.h>

/* shift x log(1 + (x - edge) / shift). The edge is where the column's short tail ends, and the
 * shift has the sign of its skew. Beyond the edge it goes straight on. A shift of 0 leaves x alone.
 */
typedef struct {
    double edge, shift;
} Logarithm;

static inline double logarithm_at(Logarithm l, double x) {
    if (l.shift == 0) return x;
    const double reach = (x - l.edge) / l.shift;
    return l.shift * (reach > 0 ? log1p(reach) : reach);
}

static inline double logarithm_slope(Logarithm l, double x) {
    return l.shift == 0 ? 1 : 1 / (1 + fmax(0, (x - l.edge) / l.shift));
}

static inline double logarithm_inverse(Logarithm l, double value) {
    if (l.shift == 0) return value;
    const double reach = value / l.shift;
    return l.edge + l.shift * (reach > 0 ? expm1(reach) : reach);
}

#endif
