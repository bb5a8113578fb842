/* Online SGD for a two-layer student of a teacher with several indices, on Gaussian inputs. */
#ifndef PLANTED_TWO_LAYER_H
#define PLANTED_TWO_LAYER_H

#include "planted/options.h"
#include "planted/result.h"

PLANTED_BEGIN_DECLARATIONS

PLANTED_API planted_options *planted_two_layer_options_create(void);

/* Runs independent trials. Gives their risks over time in "trajectory", and that of the limiting
 * ODE in "predicted_risk". A trial's path depends on the seed and its own number alone. */
PLANTED_API planted_status planted_two_layer_run(const planted_options *options,
                                                 planted_result **result, planted_error *error);

PLANTED_API planted_options *planted_two_layer_plan_options_create(void);

/* Solves the ODE alone, in a time that does not depend on the dimension. */
PLANTED_API planted_status planted_two_layer_plan(const planted_options *options,
                                                  planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
