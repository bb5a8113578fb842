#include "formats/state_dict.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>

typedef struct {
    const Tensor *weight, *bias;
} Layer;

static int by_natural_name(const void *a, const void *b) {
    return strverscmp(((const Tensor *)a)->name, ((const Tensor *)b)->name);
}

/* The array named like `tensor`, but with another ending. */
static const Tensor *sibling(const Tensors *tensors, const Tensor *tensor, const char *ending,
                             const char *other, Arena *scratch) {
    if (!text_ends_with(tensor->name, ending)) return NULL;
    return tensors_find(tensors,
                        arena_print(scratch, "%.*s%s", (int)(strlen(tensor->name) - strlen(ending)),
                                    tensor->name, other));
}

static planted_status find_layers(Tensors *tensors, Layer *layers, int *count, Arena *scratch,
                                  planted_error *error) {
    qsort(tensors->items, (size_t)tensors->count, sizeof(Tensor), by_natural_name);
    for (const Tensor *tensor = tensors->items; tensor < tensors->items + tensors->count;
         tensor++) {
        if (sibling(tensors, tensor, "bias", "weight", scratch)) continue;
        Layer layer = {tensor, sibling(tensors, tensor, "weight", "bias", scratch)};
        TRY(arena_check(scratch, error));
        if (tensor->shape.axes != 2)
            return BAD_DATA(error,
                            "'%s' is neither a dense layer's weight nor its bias; export other "
                            "networks to ONNX",
                            tensor->name);
        if (layer.bias && shape_size(&layer.bias->shape) != tensor->shape.extent[0])
            return BAD_DATA(error,
                            "'%s' does not have an entry for each row of '%s'; weights must be "
                            "outputs x inputs",
                            layer.bias->name, tensor->name);
        const Tensor *before = *count ? layers[*count - 1].weight : NULL;
        if (before && before->shape.extent[0] != tensor->shape.extent[1])
            return BAD_DATA(error,
                            "'%s' gives %" PRId64 " outputs, but '%s' takes %" PRId64
                            " inputs; weights must be outputs x inputs, named in order",
                            before->name, before->shape.extent[0], tensor->name,
                            tensor->shape.extent[1]);
        layers[(*count)++] = layer;
    }
    return *count > 0 ? PLANTED_OK : BAD_DATA(error, "it holds no layers");
}

planted_status state_dict_read(Tensors *tensors, const char *activations, planted_prior *prior,
                               Arena *scratch, planted_error *error) {
    int count = 0, named = 0;
    Layer *layers = NEW(scratch, Layer, tensors->count);
    char **names = activations ? text_split(scratch, activations, &named) : NULL;
    TRY(arena_check(scratch, error));
    TRY(find_layers(tensors, layers, &count, scratch, error));
    if (names && named != count)
        return BAD_CALL(error, "it has %d layers, but " OPTION("activations") " names %d", count,
                        named);

    Network *network = &prior->network;
    TRY(network_add(network, (Node){NODE_INPUT, .size = layers[0].weight->shape.extent[1]},
                    &prior->arena, error));
    for (int i = 0; i < count; i++) {
        Function activation = {.kind = FUNCTION_RELU};
        if (!names && layers[i].bias)
            return BAD_CALL(error,
                            "it has biases and does not name its activations; give one for each of "
                            "its %d layers, as in " OPTION("activations relu,sigmoid"),
                            count);
        if (names && !activation_parse(names[i], &activation))
            return BAD_CALL(error, OPTION("activations") " takes " ACTIVATION_NAMES ", not '%s'",
                            names[i]);
        TRY(network_add_layer(
            network, transposed(layers[i].weight->values, layers[i].weight->shape.extent[1]),
            layers[i].bias ? layers[i].bias->values : NULL, layers[i].weight->shape.extent[0],
            activation, &prior->arena, error));
    }
    return prior_finish_network(prior, network->count - 1, error);
}

/* Takes the dense layer at node `*position` with its activation, and moves past them. Gives the
 * activation's name, or NULL if the nodes there are anything else. */
static const char *next_layer(const Network *network, int *position) {
    const int i = *position;
    const Node *node = &network->nodes[i], *next = node + 1;
    const bool activated = i + 1 < network->count && next->kind == NODE_FUNCTION && next->in == i;
    *position += 1 + activated;
    if (node->kind != NODE_DENSE || node->blocks.outer > 1 || node->in != i - 1) return NULL;
    return activation_name(activated ? next->function : (Function){0});
}

bool state_dict_can_hold(const Network *network) {
    int layers = 0;
    for (int i = 1; i < network->count; layers++)
        if (!next_layer(network, &i)) return false;
    return layers > 0 && 2 * layers < TENSORS_MAX;
}

planted_status state_dict_write(const Network *network, Tensors *tensors, Arena *scratch,
                                planted_error *error) {
    const char *activations = "";
    tensors->items = NEW(scratch, Tensor, 2 * network->count);
    /* Layers get even numbers, as in a torch.nn.Sequential with an activation after each. */
    for (int i = 1, layer = 0; i < network->count; layer += 2) {
        const Node *node = &network->nodes[i];
        const char *name = next_layer(network, &i);
        if (!name)
            return BAD_CALL(
                error,
                "only a chain of dense layers can be saved; keep this network in its own file");
        int64_t inputs = node[-1].size, outputs = node->size;
        float *weights = NEW(scratch, float, inputs *outputs);
        activations = arena_print(scratch, "%s%s%s", activations, layer ? "," : "", name);
        TRY(arena_check(scratch, error));
        for (int64_t j = 0; j < inputs * outputs; j++)
            weights[j] = node->weights[j % inputs * outputs + j / inputs];
        tensors->items[tensors->count++] = (Tensor){
            arena_print(scratch, "%d.weight", layer), {2, {outputs, inputs}}, .values = weights};
        if (node->bias)
            tensors->items[tensors->count++] = (Tensor){
                arena_print(scratch, "%d.bias", layer), {1, {outputs}}, .values = node->bias};
    }
    tensors->metadata[tensors->metadata_count++] = (Metadata){"activations", activations};
    return arena_check(scratch, error);
}
