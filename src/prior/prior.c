#include "prior/prior.h"

#include "linalg/vectors.h"
#include "random/rng.h"

planted_status prior_finish_network(planted_prior *prior, int output, planted_error *error) {
    TRY(network_finish(&prior->network, output, &prior->arena, error));
    prior->kind = PRIOR_NETWORK;
    prior->latent_dim = prior->network.nodes[0].size;
    prior->length = prior->network.nodes[output].size;
    prior->homogeneous = network_is_homogeneous(&prior->network);
    if (prior->shape.axes == 0) prior->shape = (Shape){1, {prior->length}};
    if (shape_size(&prior->shape) != prior->length)
        return BAD_DATA(error, "the stated shape does not match the network's output");
    return PLANTED_OK;
}

planted_status prior_hand_over(planted_status status, planted_prior *made, planted_prior **prior) {
    *prior = status == PLANTED_OK ? made : NULL;
    if (status != PLANTED_OK) planted_prior_free(made);
    return status;
}

planted_status prior_check_widths(const int64_t *widths, int count, planted_error *error) {
    if (!widths || count < 2) return BAD_CALL(error, "a network needs at least two widths");
    for (int i = 0; i < count; i++)
        if (widths[i] < 1 || widths[i] > TENSOR_MAX / (i ? widths[i - 1] : 1))
            return BAD_CALL(error, "widths must be positive, and give a layer at most %d weights",
                            TENSOR_MAX);
    return PLANTED_OK;
}

static planted_status draw_network(const int64_t *widths, int count, uint64_t seed,
                                   planted_prior *prior, planted_error *error) {
    TRY(prior_check_widths(widths, count, error));
    Network *network = &prior->network;
    TRY(network_add(network, (Node){NODE_INPUT, .size = widths[0]}, &prior->arena, error));
    for (int layer = 1; layer < count; layer++) {
        int64_t outputs = widths[layer], size = widths[layer - 1] * outputs;
        float *weights = NEW(&prior->arena, float, size);
        TRY(arena_check(&prior->arena, error));
        draw_normals((RngKey){seed, PURPOSE_WEIGHTS, (uint64_t)layer}, weights, size);
        scale_f32(weights, sqrt(2.0 / (double)outputs), weights, size);
        TRY(network_add(network,
                        (Node){NODE_DENSE, network->count - 1, .size = outputs, .weights = weights},
                        &prior->arena, error));
        TRY(network_add(network,
                        (Node){NODE_FUNCTION, network->count - 1, .size = outputs,
                               .function = {.kind = FUNCTION_RELU}},
                        &prior->arena, error));
    }
    return prior_finish_network(prior, network->count - 1, error);
}

planted_status planted_prior_random(const int64_t *widths, int count, uint64_t seed,
                                    planted_prior **prior, planted_error *error) {
    if (!prior) return BAD_CALL(error, "the pointer for the prior is NULL");
    planted_prior *made = handle_create(sizeof *made);
    return prior_hand_over(made ? draw_network(widths, count, seed, made, error) : NO_MEMORY(error),
                           made, prior);
}

/* Doubling is exact in floating point, so this needs only to cover a callback that is not
 * deterministic: a relative error of 1e-5, squared. */
static const double homogeneity_tolerance = 1e-10;

/* Asks whether G(2 x) = 2 G(x) at one random x, which only a homogeneous G satisfies. */
static planted_status probe_homogeneity(planted_prior *prior, planted_error *error) {
    const int64_t dim = prior->latent_dim, n = prior->length;
    float *latents = NEW(&prior->arena, float, 2 * dim),
          *outputs = NEW(&prior->arena, float, 2 * n);
    TRY(arena_check(&prior->arena, error));
    draw_normals((RngKey){0, PURPOSE_LATENTS, 0}, latents, dim);
    scale_f32(latents + dim, 2, latents, dim);
    if (prior->callback(prior->context, latents, NULL, 2, outputs))
        return FAIL(error, PLANTED_CANCELLED, "the generator's callback asked to stop");
    add_scaled_f32(outputs + n, -2, outputs, n);
    prior->homogeneous =
        dot_f32(outputs + n, outputs + n, n) < homogeneity_tolerance * dot_f32(outputs, outputs, n);
    arena_release(&prior->arena);
    return PLANTED_OK;
}

planted_status planted_prior_from_generator(planted_generator generator, void *context,
                                            int64_t latent_dim, int64_t length,
                                            planted_prior **prior, planted_error *error) {
    if (!prior) return BAD_CALL(error, "the pointer for the prior is NULL");
    *prior = NULL;
    if (!generator || latent_dim < 1 || latent_dim > LATENT_DIM_MAX || length < 1 ||
        length > TENSOR_MAX)
        return BAD_CALL(error, "a generator needs a function, 1 to %d latents and 1 to %d outputs",
                        LATENT_DIM_MAX, TENSOR_MAX);
    planted_prior *made = handle_create(sizeof *made);
    if (!made) return NO_MEMORY(error);
    *made = (planted_prior){.kind = PRIOR_CALLBACK,
                            .shape = {1, {length}},
                            .length = length,
                            .latent_dim = latent_dim,
                            .callback = generator,
                            .context = context};
    return prior_hand_over(probe_homogeneity(made, error), made, prior);
}

const int64_t *planted_prior_shape(const planted_prior *prior, int *axes) {
    *axes = prior->shape.axes;
    return prior->shape.extent;
}

void planted_prior_free(planted_prior *prior) {
    handle_free(prior);
}
