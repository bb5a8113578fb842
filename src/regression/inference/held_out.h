/* Whether predictions for held-out rows are any good. */
#ifndef PLANTED_REGRESSION_INFERENCE_HELD_OUT_H
#define PLANTED_REGRESSION_INFERENCE_HELD_OUT_H

#include "regression/data/response.h"

typedef struct {
    double r2, mean_squared_error, mean_deviance;
} Score;

/* Of a mean for each row, by the rows' weights. A row whose mean is NaN takes no part. */
Score score_means(const Response *response, const double *means);

/* How much less deviance the first means have than the second, in standard errors. A row
 * whose first mean is NaN takes no part. */
double lead_in_errors(const Response *response, const double *means, const double *rival);

/* A one-sided test that held-out predictions are correlated with the responses. Both are measured
 * from what a model without the columns gives. */
double held_out_p_value(const Response *response, const double *predictions,
                        const double *residuals);

#endif
