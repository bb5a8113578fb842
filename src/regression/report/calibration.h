/* Predictions beside what was observed, in tenths of the rows. */
#ifndef PLANTED_REGRESSION_REPORT_CALIBRATION_H
#define PLANTED_REGRESSION_REPORT_CALIBRATION_H

#include "regression/data/response.h"

/* A row whose mean is NaN takes no part. */
planted_status report_calibration(const Job *job, const Response *response, const double *means);

#endif
