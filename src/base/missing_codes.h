/* Numbers such as -999 that stand for a missing value. */
#ifndef PLANTED_BASE_MISSING_CODES_H
#define PLANTED_BASE_MISSING_CODES_H

#include "base/matrix.h"

#include <stdbool.h>

/* Whether it is one of the numbers that people and instruments use as such a code. */
bool is_usual_code(double number);

/* Whether it lies far enough from all true values, which run from `low` to `high`. */
bool stands_apart(double code, double low, double high);

typedef struct {
    double value; /* NaN if there is none */
    int64_t count;
} MissingCode;

/* The smallest or the largest cell, if it is a usual code that stands apart. Failing that, the
 * smallest if it is a repeated negative whole number below positive ones that are far off, or range
 * widely. */
MissingCode find_missing_code(const planted_matrix *matrix);

#endif
