/* Single-index regression with a fitted link, from a design to a model and its report. */
#ifndef PLANTED_REGRESSION_REGRESSION_H
#define PLANTED_REGRESSION_REGRESSION_H

#include "prior/prior.h"
#include "regression/model/model.h"
#include "regression/schemas.h"
#include "table/design.h"

/* The model's link is already set, if the options name one. */
planted_status regress(const Job *job, const IndexOptions *options, Design *design,
                       const planted_prior *prior, const Shape *shape, planted_model *model);

#endif
