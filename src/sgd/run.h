#ifndef PLANTED_SGD_RUN_H
#define PLANTED_SGD_RUN_H

#include "planted/sgd.h"

/* `planted_sgd_run`, with all its checks and warnings, but taking no step. */
planted_status sgd_rehearse(const planted_options *options, planted_result **result,
                            planted_error *error);

#endif
