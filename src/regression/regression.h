/* Single-index regression with a fitted link: the whole course, from a design to a model. */
#ifndef PLANTED_REGRESSION_REGRESSION_H
#define PLANTED_REGRESSION_REGRESSION_H

#include "regression/data/standardise.h"
#include "regression/inference/evidence.h"
#include "regression/model/model.h"

typedef struct {
    const Job *job;
    Design *design;
    Standardised data;
    Sample sample; /* of all the columns, even if the estimate uses few */
    Estimate estimate;
    Evidence evidence;
} Regression;

planted_status regress(const Job *job, Design *design, planted_model *model);

/* Adds the verdict and the directions, with their standard errors, to the job's result. */
planted_status report_regression(const Regression *regression, const double *residuals);

#endif
