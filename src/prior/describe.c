#include "prior/describe.h"

#include "base/job.h"
#include "prior/schemas.h"

static void describe_network(const Network *network, planted_result *result) {
    static const char *const names[] = {[NODE_INPUT] = "latents",
                                        [NODE_DENSE] = "dense",
                                        [NODE_FUNCTION] = "function",
                                        [NODE_AFFINE] = "scale and shift",
                                        [NODE_ADD] = "sum",
                                        [NODE_MULTIPLY] = "product",
                                        [NODE_CONVOLUTION] = "convolution",
                                        [NODE_RESAMPLE] = "resampling",
                                        [NODE_CONSTANT] = "constant",
                                        [NODE_SELECT] = "selection",
                                        [NODE_SUM] = "total",
                                        [NODE_LARGEST] = "largest",
                                        [NODE_REPEAT] = "repetition",
                                        [NODE_STANDARDISE] = "normalisation",
                                        [NODE_PRODUCT] = "matrix product"};
    int64_t weights = 0;
    for (const Node *node = network->nodes; node < network->nodes + network->count; node++) {
        const char *activation =
            node->kind == NODE_FUNCTION ? activation_name(node->function) : NULL;
        if (activation)
            result_append(result, &prior_keys.layers, "%s", activation);
        else
            result_append(result, &prior_keys.layers, "%s%s %" PRId64,
                          node->convolution && node->convolution->transposed ? "transposed " : "",
                          names[node->kind], node->size);
        if (node->kind == NODE_DENSE || node->kind == NODE_CONVOLUTION)
            weights += node_weight_count(network, node);
    }
    result_number(result, &prior_keys.weights, (double)weights);
}

void prior_describe(const planted_prior *prior, planted_result *result) {
    const bool is_mixture = prior->kind == PRIOR_MIXTURE;
    result_text(result, &prior_keys.kind,
                is_mixture                      ? "mixture"
                : prior->kind == PRIOR_CALLBACK ? "callback"
                : prior->examples               ? "vae"
                : prior->homogeneous            ? "homogeneous"
                                                : "decoder");
    result_number(result, &prior_keys.length, (double)prior->length);
    double *shape = result_new_vector(result, &prior_keys.shape, prior->shape.axes);
    for (int axis = 0; shape && axis < prior->shape.axes; axis++)
        shape[axis] = (double)prior->shape.extent[axis];
    result_number(result, &prior_keys.misfit, prior_misfit(prior));
    result_number(result, &prior_keys.examples, prior->examples ? (double)prior->examples : NAN);
    if (is_mixture) {
        result_number(result, &prior_keys.clusters, (double)prior->mixture.clusters);
        result_number(result, &prior_keys.rank, (double)prior->mixture.rank);
    } else {
        result_number(result, &prior_keys.latent_dim, (double)prior->latent_dim);
    }
    if (prior->kind == PRIOR_NETWORK) describe_network(&prior->network, result);
    for (const Sidecar *file = prior->sidecars; file; file = file->next)
        result_append(result, &prior_keys.external_files, "%s", file->name);
}

planted_status planted_prior_describe(const planted_prior *prior, planted_result **result,
                                      planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &no_options, NULL, result, error);
    if (status == PLANTED_OK && !prior) status = BAD_CALL(error, "the prior is NULL");
    if (status == PLANTED_OK) prior_describe(prior, job.result);
    return job_end(&job, status);
}
