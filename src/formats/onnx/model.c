/* ONNX decoders: parses a model, and decides how to run a graph of a fixed batch. */
#include "formats/onnx/graph.h"
#include "prior/generator.h"

enum { OPSET_MIN = 9 };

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

/* The arena frees everything at the end, so this has nothing to do. */
static void leave_to_arena(void *arena, void *memory) {
    (void)arena;
    (void)memory;
}

/* Cutting a fixed batch to one is a guess at which extents are the batch. It is checked against the
 * whole batch while that takes under this many numbers, which is 64 MB. */
enum { CHECKED_SIZE_MAX = 1 << 24 };
/* The two may sum in different orders. This share of the signal's energy allows for that. */
static const double agreement = 1e-6;

static planted_status agree(const planted_prior *a, const planted_prior *b, Arena *scratch,
                            planted_error *error, bool *same) {
    const int64_t n = a->length;
    float *latent = NEW(scratch, float, a->latent_dim),
          *signals = NEW(scratch, float, n + b->length);
    TRY(arena_check(scratch, error));
    for (int64_t i = 0; i < a->latent_dim; i++)
        latent[i] = (float)sin((double)(i * i + 1));
    TRY(generate(a, latent, 1, signals, 1, scratch, error));
    TRY(generate(b, latent, 1, signals + n, 1, scratch, error));
    double gap = 0, energy = 0;
    for (int64_t i = 0; n == b->length && i < n; i++) {
        gap += square((double)signals[i] - signals[n + i]);
        energy += square(signals[i]);
    }
    *same = n == b->length && !(gap > agreement * energy);
    return PLANTED_OK;
}

static planted_status check_cut(GraphRequest request, const planted_prior *cut, Arena *scratch,
                                planted_error *error, bool *is_right) {
    *is_right = true;
    if ((double)network_size(&cut->network) * (double)request.exported_batch > CHECKED_SIZE_MAX)
        return PLANTED_OK;
    planted_prior whole = {0};
    request.keeps_batch = true;
    planted_status status = import_graph(&request, &whole, scratch, error);
    if (status == PLANTED_OK) status = agree(cut, &whole, scratch, error, is_right);
    arena_release(&whole.arena);
    return status == PLANTED_NO_MEMORY ? status : PLANTED_OK;
}

static planted_status import_decoder(GraphRequest request, planted_prior *prior, Arena *scratch,
                                     planted_error *error) {
    const ArenaBlock *mark = prior->arena.newest;
    const planted_status status = import_graph(&request, prior, scratch, error);
    if (request.exported_batch == 1 || (status != PLANTED_OK && status != PLANTED_BAD_DATA))
        return status;
    bool is_right = false;
    if (status == PLANTED_OK) TRY(check_cut(request, prior, scratch, error, &is_right));
    if (is_right) return PLANTED_OK;
    arena_rewind(&prior->arena, mark);
    *prior = (planted_prior){.arena = prior->arena};
    request.keeps_batch = true;
    return import_graph(&request, prior, scratch, error);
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
    GraphRequest request = {source, model->graph, .exported_batch = 1};
    for (size_t i = 0; i < model->n_operator_sets; i++)
        if (is_standard_domain(model->operator_sets[i]->domain))
            request.opset = model->operator_sets[i]->version;
    if (request.opset < OPSET_MIN)
        return BAD_DATA(error, "its opset is %" PRId64 "; export it with opset %d or later",
                        request.opset, OPSET_MIN);
    return import_decoder(request, prior, scratch, error);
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
                            .is_graph = true,
                            READS_PRIOR(read_prior)};
