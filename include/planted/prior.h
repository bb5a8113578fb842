/* Generative priors: what a spike is expected to look like. */
#ifndef PLANTED_PRIOR_H
#define PLANTED_PRIOR_H

#include "planted/options.h"
#include "planted/result.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_prior planted_prior;

/* From the schema, by `make docs`.
 * Options:
 *   activations           A state dict's activations, one a layer, as in relu,sigmoid
 *   decoder-output        Which output of an ONNX decoder is the signal, by name or by number
 *                         from 1
 *   fixed-inputs          Values for an ONNX decoder's other inputs, as in label=3 or
 *                         style=0,1;gain=0.5 */
PLANTED_API planted_options *planted_prior_load_options_create(void);

/* Reads a decoder (.onnx), or a state dict of dense layers (.npz, .safetensors), or a saved prior.
 * The file's ending says which. */
PLANTED_API planted_status planted_prior_load(const char *path, const planted_options *options,
                                              planted_prior **prior, planted_error *error);

/* A file's content, under the name by which an ONNX model refers to it. */
typedef struct {
    const char *name;
    const void *data;
    int64_t size;
} planted_named_bytes;

/* Reads what `planted_prior_to_bytes` wrote, or the content of any file that `planted_prior_load`
 * reads. No file is opened: an ONNX model's external data must be among `external`, which is
 * otherwise NULL with a count of 0. The bytes need no alignment, and are not used after the call.
 */
PLANTED_API planted_status planted_prior_from_bytes(const void *data, int64_t size,
                                                    const planted_named_bytes *external,
                                                    int external_count,
                                                    const planted_options *options,
                                                    planted_prior **prior, planted_error *error);

/* From the schema, by `make docs`.
 * Inputs:
 *   examples              One signal in each row
 *   groups                A label for each example's source, such as a person, so that whole
 *                         sources are held out (by planted_options_set_input)
 * Options:
 *   kind                  A mixture of low-rank Gaussians, or a dense variational autoencoder
 *                         (mixture|vae; default: mixture)
 *   shape                 The shape of one example, such as 28x28, for later pictures
 *   clusters              Clusters (default: chosen on held-out examples)
 *   rank                  Factors in each cluster (default: chosen on held-out examples)
 *   latent-dim            Latent dimensions (default: 20)
 *   hidden                Units in the hidden layer (default: 256)
 *   epochs                Passes over the examples (default: 20, or more for a small set)
 *   hold-out              Judge the fit on random rows, or on runs of rows, which keep a
 *                         source's examples together; auto takes runs if neighbouring rows are
 *                         alike (auto|rows|runs; default: auto)
 *   shifts                Also learn from copies moved by up to this many places, along both
 *                         axes of an image (default: 0)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   kind                  mixture, vae, decoder, homogeneous (a bias-free ReLU network) or
 *                         callback (text)
 *   length                The numbers in a signal (integer)
 *   shape                 The shape of a signal (vector)
 *   misfit                The share of a new signal's energy that the prior misses (number)
 *   examples              The examples that it was fitted to; NaN if it was not fitted here
 *                         (integer)
 *   clusters              A mixture's clusters (integer)
 *   rank                  The factors in each of them (integer)
 *   latent_dim            A generator's latent dimension (integer)
 *   layers                A network's layers (texts)
 *   weights               A network's weights (integer)
 *   external_files        The files that hold an ONNX model's weights (texts)
 *   hold_out              What was held out to judge the fit: rows, runs or groups (text)
 *   groups                With groups: how many there are (number)
 *   shifts                With shifts: how far copies were moved (number)
 *   epochs                For vae: the passes over the examples (integer) */
PLANTED_API planted_options *planted_prior_fit_options_create(void);

/* Learns a prior from examples, one in each row. The result is that of `planted_prior_describe`. */
PLANTED_API planted_status planted_prior_fit(const planted_matrix *examples,
                                             const planted_options *options, planted_prior **prior,
                                             planted_result **result, planted_error *error);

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

/* Writes any prior but a callback into the caller's memory, with all its weights. Call it with
 * `buffer` NULL to learn the `size` in bytes, and again with that `capacity`. Too small a capacity
 * is a bad call, which still gives the size. */
PLANTED_API planted_status planted_prior_to_bytes(const planted_prior *prior, void *buffer,
                                                  int64_t capacity, int64_t *size,
                                                  planted_error *error);

/* From the schema, by `make docs`.
 * Inputs:
 *   prior                 The prior
 *   latents               Decode these, one in each row, instead of random ones
 * Options:
 *   count                 Signals to draw, when no latents are given (default: 16)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   count                 The signals drawn (integer)
 *   length                The numbers in each (integer)
 *   samples               One flat, unnormalised signal in each row (matrix) */
PLANTED_API planted_options *planted_prior_sample_options_create(void);

/* Gives the matrix "samples": one flat, unnormalised output for each row of `latents`, or for
 * random latents if that is NULL. */
PLANTED_API planted_status planted_prior_sample(const planted_prior *prior,
                                                const planted_matrix *latents,
                                                const planted_options *options,
                                                planted_result **result, planted_error *error);

/* The shape of one signal, such as {1, 28, 28}. */
PLANTED_API const int64_t *planted_prior_shape(const planted_prior *prior, int *axes);

PLANTED_API void planted_prior_free(planted_prior *prior);

PLANTED_END_DECLARATIONS

#endif
