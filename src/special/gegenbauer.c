#include "special/gegenbauer.h"

#include "special/tails.h"

#include <math.h>

void gegenbauer_all(int degree, double dim, double t, double *values, double *slopes) {
    values[0] = 1;
    slopes[0] = 0;
    for (int j = 0; j < degree; j++) {
        const double fall = j ? j / (j + dim - 2) : 0, rise = 1 + fall;
        values[j + 1] = rise * t * values[j] - (j ? fall * values[j - 1] : 0);
        slopes[j + 1] = rise * (values[j] + t * slopes[j]) - (j ? fall * slopes[j - 1] : 0);
    }
}

/* All roots are real, so Newton's method falls from 1 to the largest without overshooting. */
double gegenbauer_largest_root(int degree, double dim) {
    double values[GEGENBAUER_DEGREE_MAX + 1], slopes[GEGENBAUER_DEGREE_MAX + 1], t = 1;
    for (;;) {
        gegenbauer_all(degree, dim, t, values, slopes);
        const double next = t - values[degree] / slopes[degree];
        if (!(next < t)) return t;
        t = next;
    }
}

/* The deepest dip is the last one, where the derivative, a multiple of P_(j-1) in d + 2, vanishes.
 */
double gegenbauer_dip(int degree, double dim) {
    double values[GEGENBAUER_DEGREE_MAX + 1], slopes[GEGENBAUER_DEGREE_MAX + 1];
    if (degree < 2) return degree - 1;
    gegenbauer_all(degree, dim, gegenbauer_largest_root(degree - 1, dim + 2), values, slopes);
    return -values[degree];
}

double overlap_tail(double overlap, double dim) {
    const double share = overlap * overlap; /* near zero, 1 - share would lose its digits */
    return (share * dim < 3 ? 1 - incomplete_beta(share, 0.5, (dim - 1) / 2)
                            : incomplete_beta(1 - share, (dim - 1) / 2, 0.5)) /
           2;
}
