/* ONNX decoders: parses a model, and walks its graph node by node. */
#include "formats/onnx/importer.h"

#include <search.h>

enum { OPSET_MIN = 9, GRAPH_NODES_MAX = 100000 };

typedef struct {
    const char *name;
    Value value;
} Named;

typedef struct {
    Importer importer;
    void *names; /* a search tree of Named */
} Walk;

static int by_name(const void *a, const void *b) {
    return strcmp(((const Named *)a)->name, ((const Named *)b)->name);
}

static const Value *lookup(const Walk *walk, const char *name) {
    Named **found = name ? tfind(&(Named){.name = name}, &walk->names, by_name) : NULL;
    return found ? &(*found)->value : NULL;
}

static planted_status define(Walk *walk, const char *name, Value value) {
    if (!name || lookup(walk, name))
        return REFUSE(&walk->importer, "a value has no name, or shares one");
    Named *named = CLONE(walk->importer.scratch, Named, (&(Named){name, value}), 1);
    return named && tsearch(named, &walk->names, by_name) ? PLANTED_OK
                                                          : NO_MEMORY(walk->importer.error);
}

static planted_status define_latents(Walk *walk, const Onnx__Port *port) {
    Importer *importer = &walk->importer;
    const Onnx__Dimensions *declared =
        port->type && port->type->tensor ? port->type->tensor->shape : NULL;
    if (importer->network->count > 0)
        return REFUSE(importer, "a decoder must have one input, and '%s' is a second",
                      port->name ? port->name : "");
    if (!declared || declared->n_axes < 1 || declared->n_axes > AXES_MAX)
        return REFUSE(importer, "the input's shape is not declared");
    Shape shape = {.axes = (int)declared->n_axes};
    for (int axis = 0; axis < shape.axes; axis++)
        shape.extent[axis] = declared->axes[axis]->extent;
    if (shape.axes > 1) {
        importer->exported_batch = larger(1, shape.extent[0]);
        shape.extent[0] = 1;
    }
    if (shape_size(&shape) < 1)
        return REFUSE(importer, "only the input's first axis, the batch, may vary in size");
    Value latents;
    TRY(new_node(importer, shape, (Node){.kind = NODE_INPUT}, &latents));
    return define(walk, port->name, latents);
}

static bool is_standard_domain(const char *domain) {
    return !domain || !*domain || text_is(domain, "ai.onnx");
}

static const OnnxOperator *operator_for(const Onnx__Node *node) {
    static const OnnxOperator *const lists[] = {onnx_layers, onnx_elementwise, onnx_shapes,
                                                onnx_selections, onnx_resizes};
    if (!is_standard_domain(node->domain)) return NULL;
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (const OnnxOperator *known = lists[i]; known->name; known++)
            if (text_is(node->operation, known->name)) return known;
    return NULL;
}

static planted_status import_node(Walk *walk, const Onnx__Node *node) {
    Importer *importer = &walk->importer;
    const OnnxOperator *known = operator_for(node);
    if (!known)
        return REFUSE(importer,
                      "this operator is not supported; docs/formats.md lists those that are");
    importer->node = node;
    importer->variant = known->variant;
    importer->input_count = (int)node->n_inputs;
    importer->inputs = NEW(importer->scratch, const Value *, importer->input_count);
    TRY(arena_check(importer->scratch, importer->error));
    for (int i = 0; i < importer->input_count; i++) {
        importer->inputs[i] = lookup(walk, node->inputs[i]);
        if (!importer->inputs[i] && *node->inputs[i])
            return REFUSE(importer, "no earlier node gives its input '%s'", node->inputs[i]);
    }
    for (int i = 0; i < known->required_inputs; i++)
        if (!input(importer, i)) return REFUSE(importer, "input %d is missing", i + 1);
    Value value = {0};
    TRY(known->handle(importer, &value));
    return define(walk, node->n_outputs ? node->outputs[0] : NULL, value);
}

static planted_status import_graph(Walk *walk, const Onnx__Graph *graph, planted_prior *prior) {
    Importer *importer = &walk->importer;
    if (graph->n_nodes + graph->n_initializers > GRAPH_NODES_MAX)
        return REFUSE(importer, "the graph has more than %d nodes and weights", GRAPH_NODES_MAX);
    for (size_t i = 0; i < graph->n_initializers; i++) {
        Value value;
        TRY(onnx_tensor(importer, graph->initializers[i], &value));
        TRY(define(walk, graph->initializers[i]->name, value));
    }
    for (size_t i = 0; i < graph->n_inputs; i++)
        if (!lookup(walk, graph->inputs[i]->name)) TRY(define_latents(walk, graph->inputs[i]));
    for (size_t i = 0; i < graph->n_nodes; i++) {
        const Onnx__Node *node = graph->nodes[i];
        planted_status status = import_node(walk, node);
        if (status == PLANTED_OK) continue;
        const char *name = node->name && *node->name ? node->name
                           : node->n_outputs         ? node->outputs[0]
                                                     : "";
        planted_error where;
        error_write(&where, "operator %.60s, node '%.100s'", node->operation ? node->operation : "",
                    name);
        return error_context(status, importer->error, where.message);
    }
    if (graph->n_outputs != 1)
        return REFUSE(importer, "a decoder must have one output, and this graph has %zu",
                      graph->n_outputs);
    const Value *output = lookup(walk, graph->outputs[0]->name);
    if (!output || output->numbers)
        return REFUSE(importer, "the graph's output does not depend on an input");
    int batch_axes = output->shape.axes > 1 && output->shape.extent[0] == 1;
    prior->shape.axes = output->shape.axes - batch_axes;
    COPY(prior->shape.extent, output->shape.extent + batch_axes, prior->shape.axes);
    return prior_finish_network(prior, output->node, importer->error);
}

/* Two bytes of a file can make the parser allocate a whole message, so parsing has a budget of
 * bytes. A listed integer grows from 1 byte to 8 at most, and the free part is for the nodes. */
enum { BUDGET_FREE = 1 << 28, BUDGET_PER_BYTE = 8, ALLOCATION_OVERHEAD = 128 };

typedef struct {
    Arena *arena;
    double bytes;
} Budget;

static void *take_from_arena(void *context, size_t size) {
    Budget *budget = context;
    budget->bytes -= (double)size + ALLOCATION_OVERHEAD;
    return budget->bytes < 0 ? NULL : arena_take(budget->arena, 1, size);
}

/* The arena frees everything at the end, so these two have nothing to do. */
static void leave_to_arena(void *arena, void *memory) {
    (void)arena;
    (void)memory;
}

static void leave_name(void *named) {
    (void)named;
}

static planted_status read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    TRY(refuse_activations(source, error));
    const Bytes bytes = source->bytes;
    Budget budget = {scratch, BUDGET_FREE + BUDGET_PER_BYTE * (double)bytes.size};
    ProtobufCAllocator allocator = {take_from_arena, leave_to_arena, &budget};
    const Onnx__Model *model = onnx__model__unpack(&allocator, (size_t)bytes.size, bytes.data);
    TRY(arena_check(scratch, error));
    if (budget.bytes < 0)
        return BAD_DATA(error, "the graph has far more parts than the limit of %d nodes allows",
                        GRAPH_NODES_MAX);
    if (!model || !model->graph || model->n_operator_sets == 0)
        return BAD_DATA(error, "it is not an ONNX model, or it is truncated");
    Walk walk = {.importer = {.source = source,
                              .exported_batch = 1,
                              .allowance = ALLOWANCE_FREE,
                              .network = &prior->network,
                              .sidecars = &prior->sidecars,
                              .kept = &prior->arena,
                              .scratch = scratch,
                              .error = error}};
    for (size_t i = 0; i < model->n_operator_sets; i++)
        if (is_standard_domain(model->operator_sets[i]->domain))
            walk.importer.opset = model->operator_sets[i]->version;
    if (walk.importer.opset < OPSET_MIN)
        return BAD_DATA(error, "its opset is %" PRId64 "; export it with opset %d or later",
                        walk.importer.opset, OPSET_MIN);
    planted_status status = import_graph(&walk, model->graph, prior);
    tdestroy(walk.names, leave_name);
    return status;
}

/* ONNX has no magic number, but a model starts with the tag of one of its first eight fields. A
 * safetensors file may start with the same byte, and is told apart by the zeros in its length. */
static bool has_signature(Bytes bytes) {
    enum { WIRE_TYPE_BITS = 3, FIELD_MAX = 8, ZEROS_AT = 4, ZEROS = 4 };
    const int field = bytes.data[0] >> WIRE_TYPE_BITS;
    return field >= 1 && field <= FIELD_MAX && bytes.size >= ZEROS_AT + ZEROS &&
           memcmp(bytes.data + ZEROS_AT, "\0\0\0\0", ZEROS) != 0;
}

const Format onnx_format = {.info.name = ".onnx",
                            .info.endings = ".onnx",
                            .has_signature = has_signature,
                            READS_PRIOR(read_prior)};
