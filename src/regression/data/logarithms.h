/* Shifted logarithms that make skewed columns symmetric. */
#ifndef PLANTED_REGRESSION_DATA_LOGARITHMS_H
#define PLANTED_REGRESSION_DATA_LOGARITHMS_H

#include "link/logarithm.h"
#include "regression/data/standardise.h"

/* The same columns after their logarithms, standardised again. */
typedef struct {
    Standardised data;
    Logarithm *logarithms; /* of each column, in the table's units; NULL if none is skewed */
} Symmetrised;

planted_status symmetrise(const Standardised *plain, Symmetrised *out);

#endif
