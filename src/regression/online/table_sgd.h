/* Spherical SGD on a table: y = link(x . theta) exactly as given, with |theta| = 1. */
#ifndef PLANTED_REGRESSION_ONLINE_TABLE_SGD_H
#define PLANTED_REGRESSION_ONLINE_TABLE_SGD_H

#include "regression/model/model.h"
#include "regression/schemas.h"
#include "table/design.h"

/* The model's link is already set. */
planted_status table_sgd(const Job *job, const IndexOptions *options, const Design *design,
                         planted_model *model);

#endif
