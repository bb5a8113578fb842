/* The sandwich covariance of all of a sum's parameters. */
#ifndef PLANTED_REGRESSION_PURSUIT_SUM_ERRORS_H
#define PLANTED_REGRESSION_PURSUIT_SUM_ERRORS_H

#include "regression/inference/covariance.h"
#include "regression/pursuit/sum.h"

/* As `find_covariances` gives the robust one, but in the sum's own layout. */
planted_status sum_covariance(const Sum *sum, Covariance *covariance);

#endif
