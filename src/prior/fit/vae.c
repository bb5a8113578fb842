/* Trains the autoencoder, and keeps the decoder of the epoch that did best on held-out examples. */
#include "linalg/vectors.h"
#include "prior/fit/autoencoder.h"
#include "prior/fit/fit.h"
#include "prior/schemas.h"

/* Adam with a linear warm-up and a cosine decay. A small set gets more epochs, so that it has
 * STEPS_MIN steps; too many do no harm, because the best epoch is kept. bench/prior_constants.py
 * varies the rate. */
enum { DEFAULT_EPOCHS = 20, STEPS_MIN = 2000, WARM_UP_STEPS = 100 };
static const double peak_rate = 1.5e-3;

/* `order` may be NULL. `epsilons` draws the reparameterisation's noise; without it each latent is
 * its mean. Returns the size of the batch. */
static int64_t load_batch(Autoencoder *net, Rows rows, const int64_t *order, int64_t first,
                          LaneRngs *epsilons) {
    const int64_t size = smaller(BATCH, rows.count - first), n = rows.width;
    for (int64_t i = 0; i < size; i++)
        scale_f32(net->inputs + i * n, sqrt((double)n),
                  rows.data + (order ? order[first + i] : first + i) * rows.stride, n);
    if (epsilons)
        kernels()->draw(epsilons, DRAW_NORMAL, net->epsilons, size * net->latent_dim);
    else
        ZERO(net->epsilons, size * net->latent_dim);
    return size;
}

static double held_out_loss(const Job *job, Autoencoder *net, Rows rows) {
    LaneRngs epsilons =
        lanes_open((RngKey){job->seed, PURPOSE_LATENTS, 1}); /* the same each epoch */
    double loss = 0;
    for (int64_t first = 0; first < rows.count; first += BATCH)
        loss += autoencoder_forward(net, load_batch(net, rows, NULL, first, &epsilons));
    return loss;
}

static double held_out_misfit(Autoencoder *net, Rows rows) {
    const int64_t n = rows.width;
    double misfit = 0;
    for (int64_t first = 0; first < rows.count; first += BATCH) {
        int64_t size = load_batch(net, rows, NULL, first, NULL);
        autoencoder_forward(net, size);
        for (int64_t i = 0; i < size; i++) {
            float *decoded = net->layers[DECODER_OUT].values + i * n;
            normalise_f32(decoded, n);
            misfit +=
                fmax(0, 1 - square(dot_f32(decoded, rows.data + (first + i) * rows.stride, n)));
        }
    }
    return misfit / (double)rows.count;
}

static planted_status train(const Job *job, const Split *split, Autoencoder *net) {
    const Rows rows = split->training;
    const int64_t batches = divide_up(rows.count, BATCH);
    const int64_t epochs = GIVEN_OR(prior_fit_options(job->options), epochs,
                                    larger(DEFAULT_EPOCHS, STEPS_MIN / batches));
    int64_t *order = NEW(job->scratch, int64_t, rows.count);
    float *best = NEW(job->scratch, float, net->adam.size);
    TRY(job_memory(job));
    Rng shuffles = rng_open((RngKey){job->seed, PURPOSE_SHUFFLE, 1});
    LaneRngs epsilons = lanes_open((RngKey){job->seed, PURPOSE_LATENTS, 0});
    double least = INFINITY;
    for (int64_t epoch = 0; epoch < epochs; epoch++) {
        rng_permutation(&shuffles, order, rows.count);
        for (int64_t first = 0; first < rows.count; first += BATCH) {
            const double step = (double)net->adam.steps, done = step / (double)(epochs * batches);
            int64_t size = load_batch(net, rows, order, first, &epsilons);
            autoencoder_forward(net, size);
            autoencoder_backward(net, size);
            adam_step(&net->adam,
                      peak_rate * fmin(1, (step + 1) / WARM_UP_STEPS) * (1 + cos(M_PI * done)) / 2,
                      job->threads);
            TRY(job_progress(job, "training", done));
        }
        double loss = held_out_loss(job, net, split->held_out);
        if (loss < least) COPY(best, net->adam.parameters, net->adam.size);
        least = fmin(least, loss);
    }
    COPY(net->adam.parameters, best, net->adam.size);
    result_number(job->result, &prior_fit_keys.epochs, (double)epochs);
    return isfinite(least)
               ? PLANTED_OK
               : BAD_DATA(job->error, "the training diverged; try " OPTION("kind mixture"));
}

static planted_status keep_decoder(const Job *job, const Autoencoder *net, planted_prior *prior) {
    Network *network = &prior->network;
    TRY(network_add(network, (Node){NODE_INPUT, .size = net->latent_dim}, &prior->arena,
                    job->error));
    for (const AutoencoderLayer *layer = &net->layers[DECODER_HIDDEN];
         layer < net->layers + LAYER_COUNT; layer++) {
        const float *weights = net->adam.parameters + layer->offset;
        TRY(network_add_layer(network, by_rows(weights, layer->outputs),
                              weights + layer->inputs * layer->outputs, layer->outputs,
                              layer->activation, &prior->arena, job->error));
    }
    return prior_finish_network(prior, network->count - 1, job->error);
}

planted_status fit_vae(const Job *job, const Examples *examples, planted_prior *prior) {
    bool has_negatives = false;
    for (int64_t i = 0; i < examples->count * examples->length; i++)
        has_negatives |= examples->rows[i] < 0;
    Autoencoder net;
    TRY(autoencoder_create(
        job, examples->length, prior_fit_options(job->options)->hidden,
        prior_fit_options(job->options)->latent_dim,
        (Function){.kind = has_negatives ? FUNCTION_IDENTITY : FUNCTION_SOFTPLUS}, &net));
    /* Training is too slow to repeat for each fold. The last one never has the largest group. */
    Split split;
    TRY(split_examples(job, examples, examples->folds - 1, examples->count, &split));
    TRY(train(job, &split, &net));
    TRY(keep_decoder(job, &net, prior));
    prior->misfit = held_out_misfit(&net, split.held_out);
    return PLANTED_OK;
}
