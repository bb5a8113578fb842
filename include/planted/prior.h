/* Generative priors: what a spike is expected to look like. */
#ifndef PLANTED_PRIOR_H
#define PLANTED_PRIOR_H

#include "planted/options.h"
#include "planted/result.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_prior planted_prior;

/* Reads a decoder (.onnx), or a state dict of dense layers (.npz, .safetensors), or a saved prior.
 */
PLANTED_API planted_options *planted_prior_load_options_create(void);
PLANTED_API planted_status planted_prior_load(const char *path, const planted_options *options,
                                              planted_prior **prior, planted_error *error);

/* Learns a prior from examples, one in each row. The result is that of `planted_prior_describe`. */
PLANTED_API planted_options *planted_prior_fit_options_create(void);
PLANTED_API planted_status planted_prior_fit(const planted_matrix *examples,
                                             const planted_options *options, planted_prior **prior,
                                             planted_result **result, planted_error *error);

/* The same, for examples that share sources, such as people. `groups` is one row or column with a
 * number for each example, or NULL. Held-out examples never share a number with fitted ones. */
PLANTED_API planted_status planted_prior_fit_grouped(const planted_matrix *examples,
                                                     const planted_matrix *groups,
                                                     const planted_options *options,
                                                     planted_prior **prior, planted_result **result,
                                                     planted_error *error);

/* Gives the "kind", the "misfit" and the sizes. */
PLANTED_API planted_status planted_prior_describe(const planted_prior *prior,
                                                  planted_result **result, planted_error *error);

/* The paper's network: ReLU layers without biases, with N(0, 2/outputs) weights.
 * `widths` runs from the latent dimension to the signal's length. */
PLANTED_API planted_status planted_prior_random(const int64_t *widths, int count, uint64_t seed,
                                                planted_prior **prior, planted_error *error);

/* The caller's own generator G, whose latents are standard normal. All blocks are contiguous, with
 * `count` rows. With `cotangents` NULL, write G(latent) to each row of `out`; otherwise write the
 * vector-Jacobian product J(latent)' cotangent. It is called once here, and later only on a job's
 * own thread. A nonzero return cancels the job. */
typedef int (*planted_generator)(void *context, const float *latents, const float *cotangents,
                                 int64_t count, float *out);
PLANTED_API planted_status planted_prior_from_generator(planted_generator generator, void *context,
                                                        int64_t latent_dim, int64_t length,
                                                        planted_prior **prior,
                                                        planted_error *error);

/* Writes a mixture or a dense network as safetensors. An existing file is replaced only once the
 * new one is whole. */
PLANTED_API planted_status planted_prior_save(const planted_prior *prior, const char *path,
                                              planted_error *error);

/* Gives the matrix "samples": one flat, unnormalised output for each row of `latents`, or for
 * random latents if that is NULL. */
PLANTED_API planted_options *planted_prior_sample_options_create(void);
PLANTED_API planted_status planted_prior_sample(const planted_prior *prior,
                                                const planted_matrix *latents,
                                                const planted_options *options,
                                                planted_result **result, planted_error *error);

/* The shape of one signal, such as {1, 28, 28}. */
PLANTED_API const int64_t *planted_prior_shape(const planted_prior *prior, int *axes);

PLANTED_API void planted_prior_free(planted_prior *prior);

PLANTED_END_DECLARATIONS

#endif
