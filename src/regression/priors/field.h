/* The index's columns as the cells of an image or a spectrum. */
#ifndef PLANTED_REGRESSION_PRIORS_FIELD_H
#define PLANTED_REGRESSION_PRIORS_FIELD_H

#include "prior/prior.h"
#include "regression/schemas.h"
#include "table/design.h"

/* Fails if the options do not go with a prior on the direction. `prior` may be NULL. */
planted_status check_direction_prior(const IndexOptions *options, const planted_prior *prior,
                                     planted_error *error);

/* The option's shape, or the prior's, or else a row. It has no axes if there is no reason to think
 * that the columns are in order. */
planted_status find_field_shape(const Job *job, const Design *design, const planted_prior *prior,
                                Shape *shape);

/* Lays out the result's directions in that shape, if it has axes. */
planted_status report_field(const Job *job, const Design *design, const Shape *shape);

#endif
