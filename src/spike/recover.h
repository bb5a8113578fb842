/* What can be said of a call of the spike job before there are any data. */
#ifndef PLANTED_SPIKE_RECOVER_H
#define PLANTED_SPIKE_RECOVER_H

#include "planted/spike.h"

#include <stdbool.h>

/* Whether the method suits the prior, the options and signals of this length. */
planted_status spike_check(const planted_options *options, const planted_prior *prior,
                           int64_t length, bool has_background, planted_error *error);

#endif
