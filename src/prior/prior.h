/* What a prior handle holds. */
#ifndef PLANTED_PRIOR_PRIOR_H
#define PLANTED_PRIOR_PRIOR_H

#include "base/shape.h"
#include "planted/prior.h"
#include "prior/mixture.h"
#include "prior/network.h"

typedef enum { PRIOR_NETWORK, PRIOR_CALLBACK, PRIOR_MIXTURE } PriorKind;

typedef struct Sidecar {
    struct Sidecar *next;
    const char *name;
} Sidecar;

struct planted_prior {
    Arena arena;
    PriorKind kind;
    Shape shape;
    int64_t length, latent_dim;
    bool homogeneous;
    int64_t examples;  /* that it was fitted to here, or 0 */
    double misfit;     /* measured on held-out examples, if it was fitted here */
    Sidecar *sidecars; /* the files of weights beside an ONNX model */
    Network network;
    Mixture mixture;
    planted_generator callback;
    void *context;
};

/* The share of a typical signal's energy that the prior does not describe. For an imported decoder
 * it is a guess, typical of small VAEs. */
static inline double prior_misfit(const planted_prior *prior) {
    return prior->examples ? prior->misfit : prior->homogeneous ? 0 : 0.1;
}

/* Completes a prior whose network is built. With no axes in `prior->shape`, signals are flat. */
planted_status prior_finish_network(planted_prior *prior, int output, planted_error *error);

/* Whether `planted_prior_random` would take these widths. */
planted_status prior_check_widths(const int64_t *widths, int count, planted_error *error);

/* Gives the caller a prior that was made without failure, and frees any other. */
planted_status prior_hand_over(planted_status status, planted_prior *made, planted_prior **prior);

#endif
