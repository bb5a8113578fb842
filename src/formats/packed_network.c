#include "formats/packed_network.h"

#include "base/choice.h"
#include "base/numbers.h"
#include "formats/format.h"

/* Version 2 adds each node's blocks. */
enum { FORMAT_VERSION = 2, MAGIC_SIZE = 8, NAME_SIZE = 16, STORED_AXES = 8 };
static const char magic[] = "\x89planted";

/* The largest stride, dilation or padding. Its product with a count of taps cannot overflow. */
enum { GEOMETRY_MAX = 1 << 30 };

/* The stored records. No field needs padding before it. */
typedef struct {
    char magic[MAGIC_SIZE];
    int64_t version, nodes, axes, extent[STORED_AXES];
} Header;

typedef struct {
    char kind[NAME_SIZE], function[NAME_SIZE];
    float a, b;
    int64_t in, other, size, taps, has_bias;
} NodeRecord;

typedef struct {
    int64_t image, features, taps, stride, dilation, padding;
} AxisRecord;

typedef struct {
    int64_t transposed, groups, image_channels, feature_channels;
    AxisRecord axes[2];
} ConvolutionRecord;

_Static_assert((int)AXES_MAX == STORED_AXES, "the header must hold any shape");

/* Kinds are stored by name, so that their enums stay free to change. */
static const NamedValue node_kinds[] = {{"input", NODE_INPUT},
                                        {"dense", NODE_DENSE},
                                        {"function", NODE_FUNCTION},
                                        {"affine", NODE_AFFINE},
                                        {"add", NODE_ADD},
                                        {"multiply", NODE_MULTIPLY},
                                        {"convolution", NODE_CONVOLUTION},
                                        {"resample", NODE_RESAMPLE},
                                        {"constant", NODE_CONSTANT},
                                        {"select", NODE_SELECT},
                                        {"sum", NODE_SUM},
                                        {"largest", NODE_LARGEST},
                                        {"repeat", NODE_REPEAT},
                                        {"standardise", NODE_STANDARDISE},
                                        {"product", NODE_PRODUCT},
                                        {NULL, 0}};

static const NamedValue function_kinds[] = {
    {"identity", FUNCTION_IDENTITY},
    {"relu", FUNCTION_RELU},
    {"leaky_relu", FUNCTION_LEAKY_RELU},
    {"elu", FUNCTION_ELU},
    {"sigmoid", FUNCTION_SIGMOID},
    {"tanh", FUNCTION_TANH},
    {"softplus", FUNCTION_SOFTPLUS},
    {"gelu", FUNCTION_GELU},
    {"gelu_tanh", FUNCTION_GELU_TANH},
    {"silu", FUNCTION_SILU},
    {"erf", FUNCTION_ERF},
    {"exp", FUNCTION_EXP},
    {"log", FUNCTION_LOG},
    {"sqrt", FUNCTION_SQRT},
    {"sin", FUNCTION_SIN},
    {"cos", FUNCTION_COS},
    {"abs", FUNCTION_ABS},
    {"power", FUNCTION_POWER},
    {"clip", FUNCTION_CLIP},
    {"above", FUNCTION_ABOVE},
    {"sign", FUNCTION_SIGN},
    {"hermite", FUNCTION_HERMITE},
    {NULL, 0},
};
_Static_assert(COUNT_OF(function_kinds) == FUNCTION_COUNT + 1, "each function needs a name");

static void write_convolution(FILE *file, const Convolution *c) {
    ConvolutionRecord record = {c->transposed, c->groups, c->image_channels,
                                .feature_channels = c->feature_channels};
    for (int i = 0; i < 2; i++) {
        const ConvolutionAxis *axis = &c->axes[i];
        record.axes[i] = (AxisRecord){axis->image,  axis->features, axis->taps,
                                      axis->stride, axis->dilation, axis->padding};
    }
    fwrite(&record, sizeof record, 1, file);
}

static void write_node(FILE *file, const Network *network, const Node *node) {
    NodeRecord record = {.a = node->function.a,
                         .b = node->function.b,
                         .in = node->in,
                         .other = node->other,
                         .size = node->size,
                         .taps = node->taps,
                         .has_bias = node->bias != NULL};
    snprintf(record.kind, NAME_SIZE, "%s", choice_name(node_kinds, node->kind));
    snprintf(record.function, NAME_SIZE, "%s", choice_name(function_kinds, node->function.kind));
    fwrite(&record, sizeof record, 1, file);
    fwrite((int64_t[]){node->blocks.outer, node->blocks.count, node->blocks.inner}, sizeof(int64_t),
           3, file);
    if (node->kind == NODE_CONVOLUTION) write_convolution(file, node->convolution);
    const size_t weights = (size_t)node_weight_count(network, node);
    if (weights > 0) fwrite(node->weights, sizeof(float), weights, file);
    if (node->bias) fwrite(node->bias, sizeof(float), (size_t)node->blocks.count, file);
    if (node->kind == NODE_RESAMPLE) fwrite(node->sources, sizeof(int32_t), weights, file);
}

static void write_network(FILE *file, const void *content) {
    const planted_prior *prior = content;
    const Network *network = &prior->network;
    Header header = {.version = FORMAT_VERSION, .nodes = network->count, .axes = prior->shape.axes};
    memcpy(header.magic, magic, MAGIC_SIZE);
    COPY(header.extent, prior->shape.extent, prior->shape.axes);
    fwrite(&header, sizeof header, 1, file);
    for (int i = 0; i < network->count; i++)
        write_node(file, network, &network->nodes[i]);
}

planted_status packed_network_write(const planted_prior *prior, Destination destination,
                                    planted_error *error) {
    return destination_write(destination, write_network, prior, error);
}

typedef struct {
    Bytes unread;
    Network *network;
    Arena *kept;
    planted_error *error;
    int64_t version;
} Reader;

static planted_status read_record(Reader *reader, void *record, int64_t size) {
    if (size > reader->unread.size) return BAD_DATA(reader->error, "it is truncated");
    memcpy(record, reader->unread.data, (size_t)size);
    reader->unread.data += size;
    reader->unread.size -= size;
    return PLANTED_OK;
}

/* `count` floats or 32-bit integers, or NULL for none. Nothing is allocated for a false count. */
static planted_status read_words(Reader *reader, int64_t count, void **words) {
    const int64_t size = count * (int64_t)sizeof(float);
    *words = NULL;
    if (count == 0) return PLANTED_OK;
    if (size > reader->unread.size) return BAD_DATA(reader->error, "it is truncated");
    *words = NEW(reader->kept, float, count);
    return *words ? read_record(reader, *words, size) : NO_MEMORY(reader->error);
}

static bool within(int64_t value, int64_t least, int64_t most) {
    return value >= least && value <= most;
}

static bool is_extent(int64_t value) {
    return within(value, 1, TENSOR_MAX);
}

static bool axis_is_valid(const AxisRecord *axis) {
    return is_extent(axis->image) && is_extent(axis->features) && is_extent(axis->taps) &&
           within(axis->stride, 1, GEOMETRY_MAX) && within(axis->dilation, 1, GEOMETRY_MAX) &&
           within(axis->padding, -GEOMETRY_MAX, GEOMETRY_MAX);
}

static bool convolution_is_valid(const ConvolutionRecord *c, int64_t inputs, int64_t outputs) {
    const AxisRecord *y = &c->axes[0], *x = &c->axes[1];
    if (!is_extent(c->groups) || c->image_channels % c->groups != 0 ||
        c->feature_channels % c->groups != 0 || !axis_is_valid(y) || !axis_is_valid(x))
        return false;
    const Shape image = {3, {c->image_channels, y->image, x->image}},
                features = {3, {c->feature_channels, y->features, x->features}},
                filter = {4,
                          {c->feature_channels, c->image_channels / c->groups, y->taps, x->taps}};
    return shape_size(c->transposed ? &features : &image) == inputs &&
           shape_size(c->transposed ? &image : &features) == outputs &&
           is_extent(shape_size(&filter));
}

static planted_status read_convolution(Reader *reader, const Node *node, Convolution **out) {
    ConvolutionRecord record;
    TRY(read_record(reader, &record, sizeof record));
    if (!convolution_is_valid(&record, reader->network->nodes[node->in].size / node->blocks.outer,
                              node->size / node->blocks.outer))
        return BAD_DATA(reader->error, "a convolution's geometry is damaged");
    Convolution *c = *out = NEW(reader->kept, Convolution, 1);
    if (!c) return NO_MEMORY(reader->error);
    *c = (Convolution){record.transposed != 0, record.groups, record.image_channels,
                       .feature_channels = record.feature_channels};
    for (int i = 0; i < 2; i++) {
        const AxisRecord *axis = &record.axes[i];
        c->axes[i] = (ConvolutionAxis){axis->image,  axis->features, axis->taps,
                                       axis->stride, axis->dilation, axis->padding};
    }
    if (convolution_planes(c) <= TENSOR_MAX) return PLANTED_OK;
    return BAD_DATA(reader->error, "a convolution passes the limit of 2^28 numbers");
}

static int named_value(const NamedValue *names, const char *name) {
    return memchr(name, 0, NAME_SIZE) ? choice_value(names, name) : -1;
}

/* Whether the nodes that it reads have the sizes that its kind and its blocks need. */
static bool sizes_fit(NodeKind kind, const NodeRecord *record, Blocks b, int64_t in,
                      int64_t other) {
    const int64_t size = record->size, all = shape_size(&(Shape){3, {b.outer, b.count, b.inner}});
    if (!is_extent(all)) return false;
    if (kind == NODE_SUM || kind == NODE_LARGEST)
        return all == in && size == b.outer * b.inner && !record->has_bias;
    if (all != size) return false;
    switch (kind) {
    case NODE_DENSE: return b.inner == 1 && in % b.outer == 0;
    case NODE_CONVOLUTION: return in % b.outer == 0;
    case NODE_FUNCTION:
    case NODE_AFFINE: return in == size;
    case NODE_ADD:
    case NODE_MULTIPLY:
    case NODE_SELECT: return in == size && other == size;
    case NODE_REPEAT: return in == b.outer * b.inner;
    case NODE_STANDARDISE: return in == size && b.inner == 1;
    case NODE_PRODUCT: return in % (b.outer * b.count) == 0 && other == in / b.count * b.inner;
    default: return true;
    }
}

/* A node may read only earlier nodes. */
static bool node_is_valid(const Network *network, NodeKind kind, const NodeRecord *record,
                          Blocks blocks) {
    const int last = network->count - 1;
    if (!is_extent(record->size) || !within(record->taps, kind == NODE_RESAMPLE, TENSOR_MAX))
        return false;
    if (kind == NODE_INPUT)
        return last < 0 && record->in == 0 && record->other == 0 &&
               sizes_fit(kind, record, blocks, 0, 0);
    return within(record->in, 0, last) && within(record->other, 0, last) &&
           sizes_fit(kind, record, blocks, network->nodes[record->in].size,
                     network->nodes[record->other].size);
}

static planted_status read_sources(Reader *reader, Node *node) {
    const int64_t count = node->size * node->taps, inputs = reader->network->nodes[node->in].size;
    void *sources = NULL;
    TRY(read_words(reader, count, &sources));
    node->sources = sources;
    for (int64_t i = 0; i < count; i++)
        if (!within(node->sources[i], 0, inputs - 1))
            return BAD_DATA(reader->error, "a resampling reads outside its input");
    return PLANTED_OK;
}

static planted_status read_node(Reader *reader) {
    NodeRecord record;
    TRY(read_record(reader, &record, sizeof record));
    int64_t extents[] = {1, record.size, 1};
    if (reader->version > 1) TRY(read_record(reader, extents, sizeof extents));
    const Blocks blocks = {extents[0], extents[1], extents[2]};
    const int kind = named_value(node_kinds, record.kind),
              function = named_value(function_kinds, record.function);
    if (kind < 0 || function < 0 ||
        !node_is_valid(reader->network, (NodeKind)kind, &record, blocks))
        return BAD_DATA(reader->error, "node %d is damaged", reader->network->count + 1);
    Node node = {
        (NodeKind)kind,           (int)record.in,
        (int)record.other,        record.size,
        .taps = (int)record.taps, .function = {(FunctionKind)function, record.a, record.b}};
    node.blocks = blocks;
    Convolution *convolution = NULL;
    void *weights = NULL, *bias = NULL;
    if (kind == NODE_CONVOLUTION) TRY(read_convolution(reader, &node, &convolution));
    node.convolution = convolution;
    TRY(read_words(reader, node_weight_count(reader->network, &node), &weights));
    TRY(read_words(reader, record.has_bias ? blocks.count : 0, &bias));
    node.weights = weights;
    node.bias = bias;
    if (kind == NODE_RESAMPLE) TRY(read_sources(reader, &node));
    if (convolution) TRY(convolution_prepare(convolution, weights, reader->kept, reader->error));
    return network_add(reader->network, node, reader->kept, reader->error);
}

static planted_status read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    (void)scratch;
    Reader reader = {source->bytes, &prior->network, &prior->arena, .error = error};
    Header header;
    TRY(refuse_activations(source, error));
    TRY(read_record(&reader, &header, sizeof header));
    reader.version = header.version;
    if (!within(header.version, 1, FORMAT_VERSION))
        return BAD_DATA(error,
                        "it has format version %" PRId64
                        ", and this release reads up to version %d; upgrade planted",
                        header.version, FORMAT_VERSION);
    if (!within(header.nodes, 1, NODES_MAX) || !within(header.axes, 1, STORED_AXES))
        return BAD_DATA(error, "its header is damaged");
    prior->shape.axes = (int)header.axes;
    COPY(prior->shape.extent, header.extent, header.axes);
    while (prior->network.count < header.nodes)
        TRY(read_node(&reader));
    if (reader.unread.size > 0) return BAD_DATA(error, "it goes on after its last node");
    return prior_finish_network(prior, prior->network.count - 1, error);
}

static bool has_signature(Bytes bytes) {
    return bytes_start_with(bytes, magic, MAGIC_SIZE);
}

const Format packed_network_format = {.has_signature = has_signature, READS_PRIOR(read_prior)};
