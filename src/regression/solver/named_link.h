/* Starting values for a link that the user names. */
#ifndef PLANTED_REGRESSION_SOLVER_NAMED_LINK_H
#define PLANTED_REGRESSION_SOLVER_NAMED_LINK_H

#include "regression/solver/smoother.h"

/* Replaces a fitted spline by offset + gain link(shift + stretch t). The fit starts from the shift
 * and stretch, on a grid, that match the spline best. */
void smooth_adopt_link(const Response *response, const float *index, const Link *link,
                       Smooth *smooth);

#endif
