/* From a finished fit to a model, and to the figures that every method reports. */
#ifndef PLANTED_REGRESSION_MODEL_SUMMARY_H
#define PLANTED_REGRESSION_MODEL_SUMMARY_H

#include "regression/model/describe.h"

/* Given the model's family, fills in the rest, and reports the fit row by row. */
planted_status model_complete(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model);

#endif
