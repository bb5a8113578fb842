/* What the theory of the two models predicts. docs/theory-index.md and docs/theory-spike.md
 * explain each quantity. */
#ifndef PLANTED_THEORY_H
#define PLANTED_THEORY_H

#include "planted/prior.h"

PLANTED_BEGIN_DECLARATIONS

/* Gives the vectors "overlap", "loss" and "drift", the link's spectra, and what follows from them.
 * `inputs` are the caller's own samples of x, one in each row, or NULL for the option "inputs". */
PLANTED_API planted_options *planted_index_landscape_options_create(void);
PLANTED_API planted_status planted_index_landscape(const planted_matrix *inputs,
                                                   const planted_options *options,
                                                   planted_result **result, planted_error *error);

/* Gives the "step", the "steps" and the "restarts" for a run of SGD. */
PLANTED_API planted_options *planted_sgd_plan_options_create(void);
PLANTED_API planted_status planted_sgd_plan(const planted_options *options, planted_result **result,
                                            planted_error *error);

/* Gives the matrices "objective" and "expected" on a plane through the true latent, and each
 * layer's "expansivity" and "weight_distribution". The prior must be a bias-free ReLU network. */
PLANTED_API planted_options *planted_spike_landscape_options_create(void);
PLANTED_API planted_status planted_spike_landscape(const planted_prior *prior,
                                                   const planted_options *options,
                                                   planted_result **result, planted_error *error);

/* Gives the "samples" and "pca_samples" that a target error needs. With `prior` NULL, the options
 * give the sizes. */
PLANTED_API planted_options *planted_spike_plan_options_create(void);
PLANTED_API planted_status planted_spike_plan(const planted_prior *prior,
                                              const planted_options *options,
                                              planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
