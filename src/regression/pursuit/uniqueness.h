/* How much of a sum the rows determine: its directions, only their span, or only its predictions.
 */
#ifndef PLANTED_REGRESSION_PURSUIT_UNIQUENESS_H
#define PLANTED_REGRESSION_PURSUIT_UNIQUENESS_H

#include "regression/pursuit/pursuit.h"
#include "regression/pursuit/terms.h"

#define UNIQUE_PARTS(X) \
    X(UNIQUE_PREDICTIONS, "predictions") X(UNIQUE_SPAN, "span") X(UNIQUE_DIRECTIONS, "directions")
typedef enum { UNIQUE_PARTS(AS_CONSTANT) } UniquePart;

typedef struct {
    UniquePart part;
    const char *reason; /* why no more is; NULL for the directions */
} Uniqueness;

planted_status judge_uniqueness(const Pursuit *p, const Terms *terms, Uniqueness *u);

#endif
