/* What a prior handle holds. */
#ifndef PLANTED_PRIOR_PRIOR_H
#define PLANTED_PRIOR_PRIOR_H

#include "base/shape.h"
#include "planted/prior.h"
#include "prior/network.h"

typedef enum { PRIOR_NETWORK, PRIOR_CALLBACK } PriorKind;

struct planted_prior {
    Arena arena;
    PriorKind kind;
    Shape shape;
    int64_t length, latent_dim;
    bool homogeneous;
    Network network;
    planted_generator callback;
    void *context;
};

/* Completes a prior whose network is built. With no axes in `prior->shape`, signals are flat. */
planted_status prior_finish_network(planted_prior *prior, int output, planted_error *error);

/* Gives the caller a prior that was made without failure, and frees any other. */
planted_status prior_hand_over(planted_status status, planted_prior *made, planted_prior **prior);

#endif
