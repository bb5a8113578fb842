/* The components of a spike recovery, as its report and its picture describe them. */
#ifndef PLANTED_CLI_COMPONENTS_H
#define PLANTED_CLI_COMPONENTS_H

#include "call.h"

/* What the recovery does not give is NaN, NULL or 0. */
typedef struct {
    const double *values, *spread;
    const char *structure;
    double amplitude, p_value, predicted_cosine, cosine;
    int match;     /* the truth's row, counted from 1 */
    bool doubtful; /* it was tested, and is no finding */
} Component;

int component_count(const Call *call);
Component component_at(const Call *call, int position);

bool is_no_finding(const Call *call);

/* Entry `position` of a vector of the result, or NaN. */
double entry_of(const Call *call, const char *key, int position);
/* Row `position` of a matrix of doubles in the result, or NULL. */
const double *row_of(const Call *call, const char *key, int position);

/* As "< 0.002", or else the number after `equals`. */
const char *p_value_words(double p_value, const char *equals);

/* What several components are. NULL for one. */
const char *basis_meaning(const Call *call);

#endif
