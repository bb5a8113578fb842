/* Compares strategies on held-out rows. Each fold repeats the whole fit, search included. */
#ifndef PLANTED_REGRESSION_INFERENCE_CROSS_VALIDATION_H
#define PLANTED_REGRESSION_INFERENCE_CROSS_VALIDATION_H

#include "regression/search/estimate.h"

typedef struct {
    bool tries[STRATEGY_COUNT];
    int random_rounds;
} ValidationPlan;

/* The best strategy, and how its predictions did. */
typedef struct {
    Strategy winner;
    double mean_squared_error, r2, p_value;
} Validation;

planted_status cross_validate(const Dataset *dataset, ValidationPlan plan, Validation *validation);

/* A one-sided test that held-out predictions are correlated with the responses. Both are centred.
 */
double held_out_p_value(const double *predictions, const double *responses, int64_t rows);

#endif
