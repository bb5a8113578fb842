/* A finished sum, term by term. */
#ifndef PLANTED_REGRESSION_PURSUIT_TERMS_H
#define PLANTED_REGRESSION_PURSUIT_TERMS_H

#include "regression/pursuit/sum.h"

typedef struct {
    const Sum *sum;
    double shares[SUM_TERMS_MAX]; /* of the sum of the terms' variances */
    double surviving_share;       /* the variance of their sum, over that; small if they cancel */
    /* A row for each ridge term, with its coefficients on the columns and then the linear effects,
     * as in an Estimate. */
    double *coefficients;
    double *values;            /* of each row, without the offset */
    int spanning[INDICES_MAX]; /* the ridge terms whose directions are reported as the indices */
} Terms;

/* Puts each kind of term in order of share, applies the sign rule, and gives all curves but the
 * first a mean of zero. The sum must have all rows, and its values stay the same. */
planted_status arrange_terms(Sum *sum, Terms *terms);

/* Writes the coefficients of index `k`, as a row of `coefficients`. They are its term's, or with
 * `decorrelates` those of the part of that which is uncorrelated with the earlier indices. */
void index_coefficients(const Terms *terms, int k, bool decorrelates, double *out);

double term_input(const Terms *terms, int term, int64_t row);

#endif
