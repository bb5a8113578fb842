#ifndef PLANTED_SGD_RUN_H
#define PLANTED_SGD_RUN_H

#include "planted/sgd.h"

#include <stdbool.h>

/* `planted_sgd_run`, with all its checks and warnings, but no step and no prediction. It sets
 * `has_theory` if there would be one. */
planted_status sgd_rehearse(const planted_options *options, bool *has_theory,
                            planted_result **result, planted_error *error);

#endif
