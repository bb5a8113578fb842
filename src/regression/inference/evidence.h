/* Which strategy to trust, and whether there is anything to find. */
#ifndef PLANTED_REGRESSION_EVIDENCE_H
#define PLANTED_REGRESSION_EVIDENCE_H

#include "regression/search/estimate.h"

typedef struct {
    double p_value;        /* that the response has nothing to do with the columns */
    double held_out_r2;    /* NaN where the fit was too clear to need cross-validation */
    double held_out_error; /* the mean squared error behind it */
} Evidence;

planted_status estimate_with_evidence(const Dataset *dataset, const Sample *sample,
                                      Estimate *estimate, Evidence *evidence);

/* The R^2 of least squares on the sample's columns. */
double linear_r2(const Sample *sample);

/* The chance that a straight link would leave this much room for a curved one. */
planted_status test_linearity(const Estimate *estimate, const Evidence *evidence, double *p_value);

/* The chance that the residuals would show this much of a second index, if there were none. */
planted_status test_second_index(const Estimate *estimate, const double *residuals,
                                 double *p_value);

#endif
