/* A direction from few rows: the optimal spectral start (Mondelli and Montanari, 2019; Luo,
 * Alghamdi and Lu, 2019), and then generalised vector approximate message passing (Schniter, Rangan
 * and Fletcher, 2016), which unlike GAMP allows for correlated columns. */
#ifndef PLANTED_REGRESSION_SEARCH_MESSAGE_PASSING_H
#define PLANTED_REGRESSION_SEARCH_MESSAGE_PASSING_H

#include "link/link.h"
#include "regression/data/sample.h"

/* Takes the response's ranks to follow those of sign x link(t), or without a link of sign x |t|, so
 * the link's scale and shift do not matter. The prior's variances are the components' own. Writes a
 * unit direction. */
planted_status pass_messages(const Sample *sample, const Link *link, int sign, double *direction);

#endif
