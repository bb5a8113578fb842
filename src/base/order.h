/* Order statistics. */
#ifndef PLANTED_BASE_ORDER_H
#define PLANTED_BASE_ORDER_H

#include <stdint.h>

/* The value that `share` of the others lie below, which is always one of them; NaN if there are
 * none. It reorders the values, none of which may be NaN. */
double order_statistic(double *values, int64_t count, double share);

/* The median, with NaN counting as later than any time seen; so it is NaN unless most values are
 * numbers. `scratch` has room for `count` values, and may be `values` itself. */
double censored_median(const double *values, int64_t count, double *scratch);

#endif
