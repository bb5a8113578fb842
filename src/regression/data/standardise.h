/* From a design to standardised columns that are all needed. */
#ifndef PLANTED_REGRESSION_PREPARE_H
#define PLANTED_REGRESSION_PREPARE_H

#include "regression/data/sample.h"
#include "table/design.h"

typedef struct {
    Dataset dataset;
    double *centers, *scales; /* of the columns */
    double y_center, y_scale;
} Standardised;

planted_status choose_family(const Job *job, const Design *design, Family *family);

/* Overwrites the design's numbers, and sets aside each column that earlier ones already span. */
planted_status standardise(const Job *job, Design *design, Family family, Standardised *out);

/* Warns of a column that is the target over again. */
void warn_of_leaks(const Standardised *data, const Design *design);

#endif
