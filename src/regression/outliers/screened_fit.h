/* A fit without the rows that hold an outlying cell. */
#ifndef PLANTED_REGRESSION_OUTLIERS_SCREENED_FIT_H
#define PLANTED_REGRESSION_OUTLIERS_SCREENED_FIT_H

#include "regression/fitting.h"

planted_status fit_without_outliers(Regression *regression);

#endif
