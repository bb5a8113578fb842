/* Order statistics. */
#ifndef PLANTED_BASE_ORDER_H
#define PLANTED_BASE_ORDER_H

#include <stdint.h>

/* The value that `share` of the others lie below, which is always one of them; NaN if there are
 * none. It reorders the values, none of which may be NaN. */
double order_statistic(double *values, int64_t count, double share);

#endif
