/* Single-index regression with a fitted link, from a design to a model and its report. */
#ifndef PLANTED_REGRESSION_REGRESSION_H
#define PLANTED_REGRESSION_REGRESSION_H

#include "regression/model/model.h"
#include "regression/schemas.h"
#include "table/design.h"

/* The model's link is already set, if the options name one. */
planted_status regress(const Job *job, const IndexOptions *options, Design *design,
                       planted_model *model);

#endif
