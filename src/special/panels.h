/* Fixed quadrature rules for a marginal law, for integrals that are nested or often repeated. Each
 * is Gauss-Legendre on panels, which are cut where the integrand has a kink or changes quickly. */
#ifndef PLANTED_SPECIAL_PANELS_H
#define PLANTED_SPECIAL_PANELS_H

#include "special/marginal.h"

#include <stdint.h>

enum { CUTS_MAX = 128, PANEL_NODES_MAX = (MARGINAL_REACH_MAX + CUTS_MAX) * GAUSS_NODES };

/* In increasing order. Cuts past the limit are dropped. */
typedef struct {
    int count;
    double at[CUTS_MAX];
} Cuts;

void cuts_add(Cuts *cuts, double at);

/* Cuts wherever `branch` changes its value within `limit` of zero. Changes closer together than
 * 0.4% of their distance from zero, or than 0.004, may be missed. */
void cuts_at_changes(Cuts *cuts, uint64_t (*branch)(const void *context, double t),
                     const void *context, double limit);

/* Cuts until the rule resolves a function of a normal variable of this standard deviation, and
 * returns the error that is left, as a share of the function's size. */
double cuts_to_resolve(Cuts *cuts, double (*function)(const void *context, double t),
                       const void *context, double deviation);

/* Equal panels, out to `reach` in the sense of `marginal_end`. */
typedef struct {
    Marginal law;
    double reach;
    int count;
    GaussLegendre gauss;
} Panels;

typedef struct {
    int count;
    double at[PANEL_NODES_MAX], weights[PANEL_NODES_MAX]; /* the weights sum to 1 */
} Nodes;

/* The rule for a function of shift + scale t, which has these cuts. */
void panels_rule(const Panels *panels, const Cuts *cuts, double shift, double scale, Nodes *nodes);

#endif
