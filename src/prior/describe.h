/* What `prior info` says. */
#ifndef PLANTED_PRIOR_DESCRIBE_H
#define PLANTED_PRIOR_DESCRIBE_H

#include "prior/prior.h"

void prior_describe(const planted_prior *prior, planted_result *result);

#endif
