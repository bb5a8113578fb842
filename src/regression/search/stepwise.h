/* Stepwise choice of a few columns. */
#ifndef PLANTED_REGRESSION_SEARCH_STEPWISE_H
#define PLANTED_REGRESSION_SEARCH_STEPWISE_H

#include "regression/data/sample.h"

/* Forward selection by the extended BIC of Chen and Chen (2008), with backward elimination. Gives
 * the chosen columns, and coefficients on them to start from. */
planted_status select_columns(const Dataset *dataset, const Sample *working, Subset *chosen,
                              double *coefficients);

#endif
