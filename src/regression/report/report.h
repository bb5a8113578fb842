/* Puts a finished regression into the job's result. It decides nothing. */
#ifndef PLANTED_REGRESSION_REPORT_REPORT_H
#define PLANTED_REGRESSION_REPORT_REPORT_H

#include "regression/fitting.h"

/* Under a method that tests nothing, the assessment has only its modelled covariance. */
planted_status report_regression(const Regression *regression, const Assessment *assessment);

#endif
