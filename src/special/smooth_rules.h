/* Quadrature rules for a marginal law that take far fewer nodes than panels, but allow no kink. */
#ifndef PLANTED_SPECIAL_SMOOTH_RULES_H
#define PLANTED_SPECIAL_SMOOTH_RULES_H

#include "linalg/dense.h"
#include "special/panels.h"

/* Evenly spaced out to `reach`, and moved by `offset` spaces. It converges geometrically. */
void even_rule(Marginal law, double reach, int count, double offset, Nodes *nodes);

/* Gauss's rule, which is exact below the degree 2 count. The law must have those moments. False if
 * its recurrence is not finite, or if memory runs out, which needs over SMALL_EIGEN_MAX nodes. */
enum { RULE_NODES_MAX = 33 };
bool gauss_rule(Marginal law, int count, Nodes *nodes);

#endif
