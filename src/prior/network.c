#include "prior/network.h"

#include "base/numbers.h"
#include "base/text.h"
#include "linalg/vectors.h"

planted_status network_add(Network *network, Node node, Arena *arena, planted_error *error) {
    if (network->count == NODES_MAX)
        return BAD_DATA(error, "the network has more than %d operations", NODES_MAX);
    int limit = node.kind == NODE_INPUT ? LATENT_DIM_MAX : TENSOR_MAX;
    if (node.size < 1 || node.size > limit)
        return BAD_DATA(error, "a layer has %" PRId64 " units, outside the range 1 to %d",
                        node.size, limit);
    if (network->count == network->capacity) {
        Node *nodes = NEW(arena, Node, 2 * network->capacity + 8);
        if (!nodes) return NO_MEMORY(error);
        if (network->nodes) COPY(nodes, network->nodes, network->count);
        network->nodes = nodes;
        network->capacity = 2 * network->capacity + 8;
    }
    if (node.blocks.count == 0) node.blocks = (Blocks){1, node.size, 1};
    network->nodes[network->count++] = node;
    return arena_check(arena, error);
}

planted_status network_add_layer(Network *network, Strided weights, const float *bias,
                                 int64_t outputs, Function activation, Arena *arena,
                                 planted_error *error) {
    int last = network->count - 1;
    int64_t inputs = network->nodes[last].size;
    float *by_input = NEW(arena, float, inputs *outputs);
    const float *shift = bias ? CLONE(arena, float, bias, outputs) : NULL;
    TRY(arena_check(arena, error));
    for (int64_t i = 0; i < inputs; i++)
        for (int64_t j = 0; j < outputs; j++)
            by_input[i * outputs + j] =
                weights.data[i * weights.row_stride + j * weights.column_stride];
    TRY(network_add(network,
                    (Node){NODE_DENSE, last, .size = outputs, .weights = by_input, .bias = shift},
                    arena, error));
    if (activation.kind == FUNCTION_IDENTITY) return PLANTED_OK;
    return network_add(network,
                       (Node){NODE_FUNCTION, last + 1, .size = outputs, .function = activation},
                       arena, error);
}

int64_t network_size(const Network *network) {
    int64_t size = 0;
    for (int i = 0; i < network->count; i++)
        size += network->nodes[i].size;
    return size;
}

int64_t node_weight_count(const Network *network, const Node *node) {
    switch (node->kind) {
    case NODE_DENSE: return network->nodes[node->in].size / node->blocks.outer * node->blocks.count;
    case NODE_AFFINE: return node->blocks.count;
    case NODE_CONVOLUTION: return convolution_weight_count(node->convolution);
    case NODE_RESAMPLE: return node->size * node->taps;
    default: return 0;
    }
}

static bool all_finite(const float *values, int64_t count) {
    bool finite = true;
    for (int64_t i = 0; values && i < count; i++)
        finite &= fabsf(values[i]) < INFINITY;
    return finite;
}

static bool all_zero(const float *values, int64_t count) {
    for (int64_t i = 0; values && i < count; i++)
        if (values[i] != 0) return false;
    return true;
}

planted_status network_finish(Network *network, int output, Arena *arena, planted_error *error) {
    network->count = output + 1;
    for (Node *node = network->nodes; node < network->nodes + network->count; node++) {
        if (!all_finite(node->weights, node_weight_count(network, node)) ||
            !all_finite(node->bias, node->blocks.count))
            return BAD_DATA(error, "the network has a weight that is NaN or infinite");
        if (all_zero(node->bias, node->blocks.count)) node->bias = NULL;
        if (node->kind != NODE_DENSE) continue;
        const int64_t inputs = network->nodes[node->in].size / node->blocks.outer,
                      outputs = node->blocks.count;
        node->packed = pack_matrix(arena, by_rows(node->weights, outputs), inputs, outputs);
        node->packed_transpose =
            pack_matrix(arena, transposed(node->weights, outputs), outputs, inputs);
    }
    return arena_check(arena, error);
}

bool network_is_homogeneous(const Network *network) {
    for (const Node *node = network->nodes; node < network->nodes + network->count; node++) {
        FunctionKind kind = node->function.kind;
        bool scales = kind == FUNCTION_IDENTITY || kind == FUNCTION_RELU ||
                      kind == FUNCTION_LEAKY_RELU || kind == FUNCTION_ABS;
        scales &= node->kind != NODE_MULTIPLY && node->kind != NODE_PRODUCT &&
                  node->kind != NODE_STANDARDISE;
        if (node->bias || !scales) return false;
    }
    return true;
}

/* The parameters are PyTorch's defaults. */
static const struct {
    const char *name;
    Function function;
} activations[] = {
    {"linear", {FUNCTION_IDENTITY, 0, 0}},
    {"identity", {FUNCTION_IDENTITY, 0, 0}},
    {"none", {FUNCTION_IDENTITY, 0, 0}},
    {"relu", {FUNCTION_RELU, 0, 0}},
    {"leaky_relu", {FUNCTION_LEAKY_RELU, 0.01f, 0}},
    {"elu", {FUNCTION_ELU, 1, 0}},
    {"sigmoid", {FUNCTION_SIGMOID, 0, 0}},
    {"tanh", {FUNCTION_TANH, 0, 0}},
    {"softplus", {FUNCTION_SOFTPLUS, 0, 0}},
    {"gelu", {FUNCTION_GELU, 0, 0}},
    {"silu", {FUNCTION_SILU, 0, 0}},
};

bool activation_parse(const char *name, Function *activation) {
    for (int i = 0; i < COUNT_OF(activations); i++) {
        *activation = activations[i].function;
        if (text_alike(name, activations[i].name)) return true;
    }
    return false;
}

const char *activation_name(Function activation) {
    for (int i = 0; i < COUNT_OF(activations); i++)
        if (activation.kind == activations[i].function.kind &&
            activation.a == activations[i].function.a)
            return activations[i].name;
    return NULL;
}
