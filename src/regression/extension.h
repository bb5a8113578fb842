/* From a single index to a sum of terms, where the options allow one and held-out rows prefer it.
 */
#ifndef PLANTED_REGRESSION_EXTENSION_H
#define PLANTED_REGRESSION_EXTENSION_H

#include "regression/fitting.h"
#include "regression/model/model.h"

planted_status check_extension(const IndexOptions *options, planted_error *error);

/* Sets the regression's extension, unless only a single index was asked for. */
planted_status extend_fit(Regression *regression);

/* These two are for a regression that has a sum. */
planted_status assess_sum(const Regression *regression, Assessment *assessment);
planted_status make_sum_model(const Regression *regression, planted_model *model);

#endif
