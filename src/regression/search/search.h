/* The search for the best direction, whatever the link's shape. */
#ifndef PLANTED_REGRESSION_SEARCH_SEARCH_H
#define PLANTED_REGRESSION_SEARCH_SEARCH_H

#include "regression/solver/newton.h"

typedef struct {
    Candidate candidate;
    bool needed_random_starts; /* one of them improved on the others */
    double explained;          /* by `search_direction`: the R^2 on the rows that it saw */
} Start;

/* Searches a sample of least squares with no offsets or linear terms, on as few rows as will do.
 * While the best fit is weak it tries random starts, for up to `random_rounds` rounds. */
planted_status search_direction(const Sample *sample, int random_rounds, Start *start);

/* The same from the start of least squares alone. */
planted_status search_near_line(const Sample *sample, Start *start);

/* On pure noise, the likelihood-ratio statistic of the search's best fit is stochastically smaller
 * than a chi-squared variable with this many degrees of freedom.
 *
 * Wilks' theorem would give about the number of parameters, but it does not apply: without a signal
 * the direction is not identified (Davies, 1977), and the statistic is a maximum over the sphere.
 * The number of distinct directions grows exponentially with the rank, so that maximum grows in
 * proportion to it, and the spline adds a constant. The two numbers are empirical:
 * in bench/table_calibration.py the statistic averages under 2 for each component, and no draw
 * reaches half of this number. */
static inline double search_freedom(int64_t rank) {
    const double per_parameter = 6, spline_parameters = 10;
    return per_parameter * ((double)rank + spline_parameters);
}

#endif
