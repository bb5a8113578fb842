/* Puts a finished regression into the job's result. It decides nothing. */
#ifndef PLANTED_REGRESSION_REPORT_H
#define PLANTED_REGRESSION_REPORT_H

#include "regression/data/standardise.h"
#include "regression/inference/verdict.h"

typedef struct {
    const Job *job;
    IndexMethod method;
    Family family;
    Design *design;
    Standardised data;
    Sample sample; /* of all the columns, even if the estimate uses few */
    Estimate estimate;
    Evidence evidence;
} Regression;

/* The assessment is NULL for a method that tests nothing. */
planted_status report_regression(const Regression *regression, const Assessment *assessment);

#endif
