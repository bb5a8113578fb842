/* A variational autoencoder (Kingma and Welling) with one hidden ReLU layer on each side. */
#ifndef PLANTED_PRIOR_FIT_AUTOENCODER_H
#define PLANTED_PRIOR_FIT_AUTOENCODER_H

#include "base/job.h"
#include "optim/adam.h"
#include "random/rng.h"

enum { ENCODER_HIDDEN, ENCODER_OUT, DECODER_HIDDEN, DECODER_OUT, LAYER_COUNT, BATCH = 128 };

typedef struct {
    int64_t inputs, outputs;
    int64_t offset; /* in the parameters: inputs x outputs weights, then the biases */
    Function activation;
    float *sums, *values, *gradients; /* BATCH x outputs; the gradients are those of the values */
} AutoencoderLayer;

typedef struct {
    AutoencoderLayer layers[LAYER_COUNT];
    Adam adam;
    int64_t length, latent_dim;
    int threads;
    float *inputs;   /* BATCH x length, scaled to a mean square of 1; the caller fills them */
    float *epsilons; /* BATCH x latent_dim standard normals; the caller fills them */
    float *latents, *latent_gradients, *sum_gradients;
} Autoencoder;

planted_status autoencoder_create(const Job *job, int64_t length, int64_t hidden,
                                  int64_t latent_dim, Function output, Autoencoder *net);

/* Returns the negative evidence lower bound, summed over the first `rows` inputs. */
double autoencoder_forward(Autoencoder *net, int64_t rows);

/* Writes that sum's gradient to `adam.gradient`. */
void autoencoder_backward(Autoencoder *net, int64_t rows);

#endif
