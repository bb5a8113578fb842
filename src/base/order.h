/* Order statistics. */
#ifndef PLANTED_BASE_ORDER_H
#define PLANTED_BASE_ORDER_H

#include <stdint.h>

/* The value of this rank, counting from 0. It is moved to its sorted place, with none larger before
 * it and none smaller after. No value may be NaN. */
double quickselect(double *values, int64_t count, int64_t rank);

/* The value that `share` of the others lie below, which is always one of them; NaN if there are
 * none. It reorders the values, none of which may be NaN. */
double order_statistic(double *values, int64_t count, double share);

/* The median, with NaN counting as later than any time seen; so it is NaN unless most values are
 * numbers. `scratch` has room for `count` values, and may be `values` itself. */
double censored_median(const double *values, int64_t count, double *scratch);

#endif
