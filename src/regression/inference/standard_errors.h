/* Standard errors of the direction. */
#ifndef PLANTED_REGRESSION_INFERENCE_H
#define PLANTED_REGRESSION_INFERENCE_H

#include "regression/search/estimate.h"

/* The covariance of the direction among the components (rank x rank), by the HC3 sandwich on the
 * Jacobian with the curve projected out. NULL in `*covariance` if the direction is not identified.
 * `effective_rows` is the effective number of rows that the sandwich rests on. */
planted_status direction_covariance(const Estimate *estimate, double **covariance,
                                    double *effective_rows);

/* By the delta method: the unit vector along coefficients[j] * units[j], and its standard errors
 * if there is a covariance. NULL units are all ones. */
planted_status unit_direction(const Estimate *estimate, int64_t width, const double *units,
                              const double *covariance, double *direction, double *errors);

#endif
