/* The direction and each column's effect, with their intervals or the reason that they have none.
 */
#ifndef PLANTED_REGRESSION_REPORT_COEFFICIENTS_H
#define PLANTED_REGRESSION_REPORT_COEFFICIENTS_H

#include "regression/fitting.h"

/* The assessment is NULL for a method that tests nothing. */
planted_status report_coefficients(const Regression *regression, const Assessment *assessment);

#endif
