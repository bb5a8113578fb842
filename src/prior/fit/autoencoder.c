#include "prior/fit/autoencoder.h"

#include "linalg/vectors.h"

/* The likelihood is Gaussian, with this variance in each direction of a unit example. So the
 * latents keep the features that hold more than this share of the energy, whatever the length.
 * bench/prior_constants.py varies it. */
static const double resolution = 1e-3;

/* Each layer starts with a quarter of its input's variance, so the first outputs are near zero. */
static const double initial_gain = 0.5;

/* Far above the prior's log deviation of 0. It only keeps a wild step from overflowing. */
static const float log_deviation_max = 5;

planted_status autoencoder_create(const Job *job, int64_t length, int64_t hidden,
                                  int64_t latent_dim, Function output, Autoencoder *net) {
    Arena *arena = job->scratch;
    const Function relu = {.kind = FUNCTION_RELU};
    *net = (Autoencoder){
        .layers = {{length, hidden, .activation = relu},
                   {.inputs = hidden, .outputs = 2 * latent_dim},
                   {latent_dim, hidden, .activation = relu},
                   {hidden, length, .activation = output}},
        .length = length,
        .latent_dim = latent_dim,
        .threads = job->threads,
        .inputs = NEW(arena, float, BATCH *length),
        .epsilons = NEW(arena, float, BATCH *latent_dim),
        .latents = NEW(arena, float, BATCH *latent_dim),
        .latent_gradients = NEW(arena, float, BATCH *latent_dim),
        .sum_gradients = NEW(arena, float, BATCH *larger(larger(length, hidden), 2 * latent_dim))};
    int64_t size = 0;
    for (AutoencoderLayer *layer = net->layers; layer < net->layers + LAYER_COUNT; layer++) {
        layer->offset = size;
        size += (layer->inputs + 1) * layer->outputs;
        layer->sums = NEW(arena, float, BATCH * layer->outputs);
        layer->values = NEW(arena, float, BATCH * layer->outputs);
        layer->gradients = NEW(arena, float, BATCH * layer->outputs);
    }
    net->adam = (Adam){size,
                       0,
                       NEW(arena, float, size),
                       NEW(arena, float, size),
                       NEW(arena, float, size),
                       NEW(arena, float, size)};
    TRY(job_memory(job));
    for (int i = 0; i < LAYER_COUNT; i++) {
        const AutoencoderLayer *layer = &net->layers[i];
        float *weights = net->adam.parameters + layer->offset;
        draw_normals((RngKey){job->seed, PURPOSE_WEIGHTS, (uint64_t)i}, weights,
                     layer->inputs * layer->outputs);
        scale_f32(weights, initial_gain / sqrt((double)layer->inputs), weights,
                  layer->inputs * layer->outputs);
    }
    return PLANTED_OK;
}

static const float *input_of(const Autoencoder *net, int layer) {
    return layer == ENCODER_HIDDEN   ? net->inputs
           : layer == DECODER_HIDDEN ? net->latents
                                     : net->layers[layer - 1].values;
}

static void layer_forward(Autoencoder *net, int number, int64_t rows) {
    AutoencoderLayer *layer = &net->layers[number];
    const float *weights = net->adam.parameters + layer->offset;
    for (int64_t i = 0; i < rows; i++)
        COPY(layer->sums + i * layer->outputs, weights + layer->inputs * layer->outputs,
             layer->outputs);
    multiply((Product){rows, layer->outputs, layer->inputs,
                       by_rows(input_of(net, number), layer->inputs),
                       by_rows(weights, layer->outputs), .out = layer->sums,
                       .out_stride = layer->outputs, .accumulate = true},
             net->threads);
    kernels()->activate(layer->activation, layer->sums, layer->values, rows * layer->outputs);
}

static void layer_backward(Autoencoder *net, int number, int64_t rows, float *input_gradients) {
    const AutoencoderLayer *layer = &net->layers[number];
    const int64_t inputs = layer->inputs, outputs = layer->outputs;
    float *weight_gradient = net->adam.gradient + layer->offset,
          *bias_gradient = weight_gradient + inputs * outputs;
    ZERO(net->sum_gradients, rows * outputs);
    kernels()->activate_back(layer->activation, layer->sums, layer->values, layer->gradients,
                             net->sum_gradients, rows * outputs);
    multiply((Product){inputs, outputs, rows, transposed(input_of(net, number), inputs),
                       by_rows(net->sum_gradients, outputs), .out = weight_gradient,
                       .out_stride = outputs},
             net->threads);
    ZERO(bias_gradient, outputs);
    for (int64_t i = 0; i < rows; i++)
        add_scaled_f32(bias_gradient, 1, net->sum_gradients + i * outputs, outputs);
    if (input_gradients)
        multiply((Product){rows, inputs, outputs, by_rows(net->sum_gradients, outputs),
                           transposed(net->adam.parameters + layer->offset, outputs),
                           .out = input_gradients, .out_stride = inputs},
                 net->threads);
}

/* The encoder gives each latent's mean, and `latent_dim` places on, the log of its deviation. */
static int64_t mean_position(const Autoencoder *net, int64_t latent) {
    return latent + latent / net->latent_dim * net->latent_dim;
}

static float deviation_from(float log_deviation) {
    return expf(fminf(log_deviation, log_deviation_max));
}

double autoencoder_forward(Autoencoder *net, int64_t rows) {
    layer_forward(net, ENCODER_HIDDEN, rows);
    layer_forward(net, ENCODER_OUT, rows);
    double divergence = 0;
    for (int64_t i = 0; i < rows * net->latent_dim; i++) {
        const float *code = net->layers[ENCODER_OUT].values + mean_position(net, i),
                    deviation = deviation_from(code[net->latent_dim]);
        net->latents[i] = code[0] + deviation * net->epsilons[i];
        divergence += (square(code[0]) + square(deviation) - 1) / 2 - code[net->latent_dim];
    }
    layer_forward(net, DECODER_HIDDEN, rows);
    layer_forward(net, DECODER_OUT, rows);
    const AutoencoderLayer *last = &net->layers[DECODER_OUT];
    const double variance = resolution * (double)net->length;
    mix_f32(last->gradients, 1 / variance, last->values, -1 / variance, net->inputs,
            rows * net->length);
    return divergence +
           variance * dot_f32(last->gradients, last->gradients, rows * net->length) / 2;
}

void autoencoder_backward(Autoencoder *net, int64_t rows) {
    layer_backward(net, DECODER_OUT, rows, net->layers[DECODER_HIDDEN].gradients);
    layer_backward(net, DECODER_HIDDEN, rows, net->latent_gradients);
    for (int64_t i = 0; i < rows * net->latent_dim; i++) {
        const float *code = net->layers[ENCODER_OUT].values + mean_position(net, i),
                    deviation = deviation_from(code[net->latent_dim]);
        float *gradient = net->layers[ENCODER_OUT].gradients + mean_position(net, i);
        gradient[0] = net->latent_gradients[i] + code[0];
        gradient[net->latent_dim] =
            deviation * (net->latent_gradients[i] * net->epsilons[i] + deviation) - 1;
    }
    layer_backward(net, ENCODER_OUT, rows, net->layers[ENCODER_HIDDEN].gradients);
    layer_backward(net, ENCODER_HIDDEN, rows, NULL);
}
