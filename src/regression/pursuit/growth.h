/* The changes by which a sum gains or loses terms. Each ends with a fit of all of them. */
#ifndef PLANTED_REGRESSION_PURSUIT_GROWTH_H
#define PLANTED_REGRESSION_PURSUIT_GROWTH_H

#include "regression/pursuit/sum.h"

/* A term that moves the deviance by less than this share is idle. It is a fifth of the least margin
 * by which a term can count as progress. */
static const double idle_share = 1e-3;

/* One ridge term, from a single index's curve and from coefficients on the columns. The sum must
 * have its task, columns and rows. */
planted_status begin_sum(const Estimate *single, const double *coefficients, Sum *sum);

/* An additive term for each column in which the residuals bend. */
planted_status add_additive_terms(Sum *sum);
planted_status drop_additive_terms(Sum *sum);

/* A ridge term along the best direction for the residuals, with an index of its own if the columns
 * have room for one. */
planted_status add_index(Sum *sum);

/* The same along the best mixture of the indices that there are. If a long table shows that even
 * that would be idle, the term is left flat, and nothing is fitted. */
planted_status add_term_in_span(Sum *sum);

/* Gives up the direction of the span that the ridge terms use least, and keeps them all. */
planted_status drop_index(Sum *sum);

/* The largest share that any ridge term would lose of its direction by that. */
planted_status share_outside(const Sum *sum, double *share);

/* A closer fit, for the rows that the sum now has. */
planted_status finish_sum(Sum *sum);

#endif
