/* What a fit explains: a value for each row, and their likelihood. */
#ifndef PLANTED_REGRESSION_DATA_RESPONSE_H
#define PLANTED_REGRESSION_DATA_RESPONSE_H

#include "base/job.h"
#include "regression/family.h"
#include "table/design.h"

typedef struct {
    const double *y;
    int64_t rows;
    Family family;
} Response;

/* Settles FAMILY_AUTO, and fails if the family does not accept the design's target. */
planted_status choose_family(const Job *job, const Design *design, FamilyChoice choice,
                             Family *family);

#endif
