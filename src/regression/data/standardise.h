/* From a design to standardised columns, none of which is aliased. */
#ifndef PLANTED_REGRESSION_DATA_STANDARDISE_H
#define PLANTED_REGRESSION_DATA_STANDARDISE_H

#include "regression/data/sample.h"
#include "table/design.h"

typedef struct {
    Dataset dataset;
    double *centers, *scales; /* of the columns */
    double y_center, y_scale;
    double offset_center, weight_scale;
} Standardised;

/* Overwrites the design's numbers, and sets aside each column that earlier ones already span. */
planted_status standardise(const Job *job, Design *design, Family family, Standardised *out);

/* A row of the table that is not in the design, standardised alike. Returns its offset. */
double standardise_row(const Standardised *data, const Design *design, int64_t table_row,
                       double *x);

/* Warns of a column that merely repeats the target. */
void warn_of_leaks(const Standardised *data, const Design *design);

#endif
