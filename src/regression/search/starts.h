/* Directions that moments of the data suggest. Each is written as a row of `rank` numbers. */
#ifndef PLANTED_REGRESSION_STARTS_H
#define PLANTED_REGRESSION_STARTS_H

#include "regression/solver/newton.h"

enum { STARTS_MAX = 12, HESSIAN_STARTS = 2, COLUMN_STARTS = 3, RANDOM_STARTS = 3 };

/* The twelve, of which the first is that of least squares. Some may be zero. */
planted_status moment_starts(const Sample *sample, double *starts);

/* The top and bottom eigenvectors of the mean of w z z', with heavy-tailed rows reined in. */
planted_status hessian_starts(const Sample *sample, const double *weights, double *starts,
                              double *eigenvalues);

/* The single columns through which a spline fits best. */
planted_status column_starts(const Sample *sample, double *starts);

/* The best of 32 random directions, after each has climbed the squared Hermite coefficients of the
 * response. This finds links that are too wavy for any low moment. */
planted_status random_starts(const Sample *sample, int round, double *starts);

/* The classical estimators: sliced inverse regression (Li, 1991), sliced average variance
 * estimation (Cook and Weisberg, 1991), and principal Hessian directions (Li, 1992). */
typedef enum { CLASSIC_SIR, CLASSIC_SAVE, CLASSIC_PHD } Classic;
planted_status classic_direction(const Sample *sample, Classic method, double *direction);

/* Ranks from 0, with ties sharing their mean rank. NULL if memory runs out. */
double *ranks_of(Arena *arena, const double *values, int64_t count);

#endif
