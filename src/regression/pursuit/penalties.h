/* A sum's penalties, which are a single index's for each term, and their tuning by REML. */
#ifndef PLANTED_REGRESSION_PURSUIT_PENALTIES_H
#define PLANTED_REGRESSION_PURSUIT_PENALTIES_H

#include "regression/pursuit/sum.h"

/* Returns their total. If they are not NULL, it also adds half their Gauss-Newton matrix to
 * `matrix`, and takes half their gradient from `gradient`. `work` holds a row of parameters. */
double add_sum_penalties(const Sum *sum, double *matrix, double *gradient, double *work);

/* Adds a band to the block that starts at `first`, in a matrix of this size. */
void add_band(const Band *band, int64_t first, double *matrix, int64_t size);

/* One update of every weight, given the inverse of the penalised information and the information of
 * the mean row. */
void retune_sum(Sum *sum, const double *inverse, double information, double *work);

#endif
