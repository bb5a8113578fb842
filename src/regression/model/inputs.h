/* A model's inputs, found in a table to predict. */
#ifndef PLANTED_REGRESSION_MODEL_INPUTS_H
#define PLANTED_REGRESSION_MODEL_INPUTS_H

#include "base/job.h"
#include "regression/model/model.h"
#include "table/table.h"

typedef struct {
    const ModelInput *input;
    const Column *column;
    const double *of_code; /* for a column of text: each code's number, or its level; else NULL */
    const double *numbers; /* for a factor in a column of numbers: each level as a number */
} Binding;

planted_status bind_input(const Job *job, const planted_table *table, const ModelInput *input,
                          Binding *binding);

/* Names match whatever their case, so a table that lacks `T` would give `t` in its place. This
 * refuses that. `claim` starts as NULL for each column, and keeps the name of its input. */
planted_status claim_column(const Job *job, const Binding *binding, const char *target,
                            const char **claim);

/* The row's number, or for a factor the position of its level. NaN if it is missing or unknown. */
double bound_cell(const Binding *binding, int64_t row);

/* Adds each row's part to `sums`, marks those outside the fitted range, and warns of both these and
 * unknown levels. Those give NaN, or with `unseen` add nothing, which is the average effect, and
 * are flagged there. */
planted_status add_input(const Job *job, const planted_table *table, const Binding *binding,
                         double *sums, double *extrapolated, bool *unseen);

#endif
