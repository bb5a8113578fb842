#include "formats/onnx/graph.h"

#include "formats/onnx/gather.h"
#include "formats/onnx/ports.h"

#include <search.h>

typedef struct {
    const char *name;
    Value value;
} Named;

typedef struct {
    Importer importer;
    GraphRequest *request;
    void *names,
        *needed; /* search trees of Named: those with values, and all that the output needs */
} Walk;

static int by_name(const void *a, const void *b) {
    return strcmp(((const Named *)a)->name, ((const Named *)b)->name);
}

static const Value *find(void *const *tree, const char *name) {
    Named **found = name ? tfind(&(Named){.name = name}, tree, by_name) : NULL;
    return found ? &(*found)->value : NULL;
}

static planted_status insert(Walk *walk, void **tree, const char *name, Value value) {
    Named *named = CLONE(walk->importer.scratch, Named, (&(Named){name, value}), 1);
    return named && tsearch(named, tree, by_name) ? PLANTED_OK : NO_MEMORY(walk->importer.error);
}

static planted_status define(Walk *walk, const char *name, Value value) {
    if (!name || find(&walk->names, name))
        return REFUSE(&walk->importer, "a value has no name, or shares one");
    return insert(walk, &walk->names, name, value);
}

static bool is_needed(const Walk *walk, const Onnx__Node *node) {
    for (size_t i = 0; i < node->n_outputs; i++)
        if (find(&walk->needed, node->outputs[i])) return true;
    return false;
}

/* What serves only another output is skipped, whatever its operators. */
static planted_status mark_needed(Walk *walk, const char *output) {
    const Onnx__Graph *graph = walk->request->graph;
    TRY(insert(walk, &walk->needed, output, (Value){0}));
    for (size_t i = graph->n_nodes; i-- > 0;) {
        const Onnx__Node *node = graph->nodes[i];
        for (size_t j = is_needed(walk, node) ? 0 : node->n_inputs; j < node->n_inputs; j++)
            if (*node->inputs[j] && !find(&walk->needed, node->inputs[j]))
                TRY(insert(walk, &walk->needed, node->inputs[j], (Value){0}));
    }
    return PLANTED_OK;
}

static planted_status define_latents(Walk *walk, const Onnx__Port *port) {
    Importer *importer = &walk->importer;
    Shape shape;
    TRY(port_shape(importer, port, &shape));
    const int64_t batch = walk->request->exported_batch =
        shape.axes > 1 ? larger(1, shape.extent[0]) : 1;
    if (shape.axes > 1) shape.extent[0] = 1;
    if (shape.axes < 1 || shape_size(&shape) < 1)
        return REFUSE(importer, "only the input's first axis, the batch, may vary in size");
    Value latents;
    TRY(new_node(importer, shape, (Node){.kind = NODE_INPUT}, &latents));
    if (walk->request->keeps_batch) {
        shape.extent[0] = batch;
        TRY(broadcast(importer, &latents, &shape, &latents));
    } else {
        importer->exported_batch = batch;
    }
    return define(walk, port->name, latents);
}

/* The latents are the one input that is needed, and is neither a weight nor fixed. */
static planted_status define_inputs(Walk *walk) {
    Importer *importer = &walk->importer;
    const Onnx__Graph *graph = walk->request->graph;
    const char **fixed = NEW(importer->scratch, const char *, (int64_t)graph->n_inputs);
    TRY(arena_check(importer->scratch, importer->error));
    TRY(find_fixed_inputs(importer, graph, fixed));
    const Onnx__Port *latents = NULL;
    for (size_t i = 0; i < graph->n_inputs; i++) {
        const char *name = graph->inputs[i]->name;
        if (fixed[i] || find(&walk->names, name) || !find(&walk->needed, name)) continue;
        if (latents)
            return REFUSE(importer,
                          "only one input can be the latents, and it has '%.40s' and '%.40s'; give "
                          "values for the others, as in " OPTION("fixed-inputs %.40s=0"),
                          latents->name, name, name);
        latents = graph->inputs[i];
    }
    if (!latents) return REFUSE(importer, "the graph's output does not depend on an input");
    TRY(define_latents(walk, latents));
    for (size_t i = 0; i < graph->n_inputs; i++) {
        Value value;
        if (!fixed[i]) continue;
        TRY(fixed_input(importer, graph->inputs[i], fixed[i], walk->request->exported_batch,
                        &value));
        TRY(define(walk, graph->inputs[i]->name, value));
    }
    return PLANTED_OK;
}

bool is_standard_domain(const char *domain) {
    return !domain || !*domain || text_is(domain, "ai.onnx");
}

static const OnnxOperator *operator_for(const Onnx__Node *node) {
    static const OnnxOperator *const lists[] = {
        onnx_products,   onnx_convolutions,   onnx_elementwise, onnx_logic,
        onnx_shapes,     onnx_constants,      onnx_selections,  onnx_resizes,
        onnx_reductions, onnx_normalisations, onnx_pools,       onnx_attention};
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
                      "this operator is not supported; docs/decoders.md lists those that are");
    importer->node = node;
    importer->variant = known->variant;
    importer->input_count = (int)node->n_inputs;
    importer->output_count = 1;
    importer->inputs = NEW(importer->scratch, const Value *, importer->input_count);
    Value *outputs = NEW(importer->scratch, Value, (int64_t)node->n_outputs);
    TRY(arena_check(importer->scratch, importer->error));
    for (int i = 0; i < importer->input_count; i++) {
        importer->inputs[i] = find(&walk->names, node->inputs[i]);
        if (!importer->inputs[i] && *node->inputs[i])
            return REFUSE(importer, "no earlier node gives its input '%s'", node->inputs[i]);
    }
    for (int i = 0; i < known->required_inputs; i++)
        if (!input(importer, i)) return REFUSE(importer, "input %d is missing", i + 1);
    TRY(known->handle(importer, outputs));
    for (int i = 0; i < importer->output_count; i++)
        TRY(define(walk, node->outputs[i], outputs[i]));
    return PLANTED_OK;
}

static planted_status import_nodes(Walk *walk) {
    const Onnx__Graph *graph = walk->request->graph;
    for (size_t i = 0; i < graph->n_nodes; i++) {
        const Onnx__Node *node = graph->nodes[i];
        const planted_status status = is_needed(walk, node) ? import_node(walk, node) : PLANTED_OK;
        if (status == PLANTED_OK) continue;
        planted_error where;
        error_write(&where, "operator %.60s, node '%.100s'", node->operation ? node->operation : "",
                    node->name && *node->name ? node->name : node->outputs[0]);
        return error_context(status, walk->importer.error, where.message);
    }
    return PLANTED_OK;
}

static planted_status finish(Walk *walk, const Value *found, planted_prior *prior) {
    Importer *importer = &walk->importer;
    const int64_t batch = walk->request->exported_batch;
    if (!found || found->numbers)
        return REFUSE(importer, "the graph's output does not depend on an input");
    Value output = *found;
    Shape shape = output.shape;
    if (walk->request->keeps_batch) {
        if (shape.axes < 1 || shape.extent[0] % batch != 0)
            return REFUSE(importer, "the first axis of its output is not the batch");
        shape.extent[0] /= batch;
        output.shape = (Shape){2, {batch, shape_size(&shape)}};
        TRY(select_along(importer, &output, 0, (int64_t[]){0}, 1, &output));
    } else if (batch > 1 && shape.axes > 1 && shape.extent[0] == batch) {
        return REFUSE(importer, "its batch is written into its constants");
    }
    const int batch_axes = shape.axes > 1 && shape.extent[0] == 1;
    prior->shape.axes = shape.axes - batch_axes;
    COPY(prior->shape.extent, shape.extent + batch_axes, prior->shape.axes);
    return prior_finish_network(prior, output.node, importer->error);
}

static planted_status walk_graph(Walk *walk, planted_prior *prior) {
    Importer *importer = &walk->importer;
    const Onnx__Graph *graph = walk->request->graph;
    const char *output = NULL;
    if (graph->n_nodes + graph->n_initializers > GRAPH_NODES_MAX)
        return REFUSE(importer, "the graph has more than %d nodes and weights", GRAPH_NODES_MAX);
    TRY(choose_output(importer, graph, &output));
    TRY(mark_needed(walk, output));
    for (size_t i = 0; i < graph->n_initializers; i++) {
        Value value;
        TRY(onnx_tensor(importer, graph->initializers[i], &value));
        TRY(define(walk, graph->initializers[i]->name, value));
    }
    TRY(define_inputs(walk));
    TRY(import_nodes(walk));
    return finish(walk, find(&walk->names, output), prior);
}

/* The arena frees the names. */
static void leave_name(void *named) {
    (void)named;
}

planted_status import_graph(GraphRequest *request, planted_prior *prior, Arena *scratch,
                            planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    Walk walk = {.importer = {.source = request->source,
                              .opset = request->opset,
                              .exported_batch = 1,
                              .left = ALLOWANCES_FREE,
                              .network = &prior->network,
                              .sidecars = &prior->sidecars,
                              .kept = &prior->arena,
                              .scratch = scratch,
                              .error = error},
                 .request = request};
    const planted_status status = walk_graph(&walk, prior);
    tdestroy(walk.names, leave_name);
    tdestroy(walk.needed, leave_name);
    arena_rewind(scratch, mark);
    return status;
}
