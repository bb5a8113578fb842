/* Whether a prior is one of the networks that the theory describes. */
#ifndef PLANTED_SPIKE_THEORY_ARCHITECTURE_H
#define PLANTED_SPIKE_THEORY_ARCHITECTURE_H

#include "prior/prior.h"
#include "spike/theory/state_evolution.h"

/* A chain of dense layers without biases, each followed by a ReLU. The prior may be NULL. */
bool is_papers_network(const planted_prior *prior);

Architecture architecture_of_widths(const Shape *widths);

/* Of such a chain. It has no layers if the chain is too deep. */
Architecture architecture_of_chain(const planted_prior *prior);

/* It has no layers unless the prior is such a chain, with weights that pass for independent
 * Gaussian draws. */
Architecture architecture_if_random(const planted_prior *prior);

#endif
