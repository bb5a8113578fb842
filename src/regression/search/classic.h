/* The classical estimators of a direction: sliced inverse regression (Li, 1991), sliced average
 * variance estimation (Cook and Weisberg, 1991), and principal Hessian directions (Li, 1992). */
#ifndef PLANTED_REGRESSION_SEARCH_CLASSIC_H
#define PLANTED_REGRESSION_SEARCH_CLASSIC_H

#include "regression/search/estimate.h"

typedef enum { CLASSIC_SIR, CLASSIC_SAVE, CLASSIC_PHD } Classic;

/* The method's direction, with a spline through it. `sample` holds all the columns. */
planted_status estimate_classic(const Sample *sample, Classic method, Estimate *estimate);

#endif
