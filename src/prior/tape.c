#include "prior/tape.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* Up to this batch, reading only the weights of active units beats a product with all of them. */
enum { SPARSE_BATCH_MAX = 2 };

struct Tape {
    const Network *network;
    int64_t count;
    float **values, **gradients;
    float *scratch;  /* the values of active units, or a convolution's planes */
    int32_t *active; /* those units, or its places */
};

Tape *tape_create(Arena *arena, const Network *network, int64_t capacity) {
    Tape *tape = NEW(arena, Tape, 1);
    float **tensors = NEW(arena, float *, 2 * network->count);
    if (arena->exhausted) return NULL;
    *tape = (Tape){network, 0, tensors, tensors + network->count, NULL, NULL};
    int64_t widest = 0, planes = 0, places = 0;
    for (int i = 0; i < network->count; i++) {
        const Node *node = &network->nodes[i];
        tape->values[i] = NEW(arena, float, capacity * node->size);
        tape->gradients[i] = NEW(arena, float, capacity * node->size);
        widest = larger(widest, node->size);
        if (!node->convolution) continue;
        planes = larger(planes, (int64_t)convolution_planes(node->convolution) + 1);
        places = larger(places, convolution_places(node->convolution));
    }
    tape->scratch = NEW(arena, float, larger(widest, planes));
    tape->active = NEW(arena, int32_t, larger(widest, places));
    return arena->exhausted ? NULL : tape;
}

/* The node's blocks, for the whole batch. */
static Blocks batch_blocks(const Tape *tape, const Node *node) {
    return (Blocks){tape->count * node->blocks.outer, node->blocks.count, node->blocks.inner};
}

static bool reads_sparsely(const Tape *tape, const Node *node) {
    return tape->count <= SPARSE_BATCH_MAX && node->blocks.outer == 1 &&
           tape->network->nodes[node->in].function.kind == FUNCTION_RELU;
}

/* The weight rows of the units that a ReLU left active, whose values go to the scratch. The
 * backward pass takes them `reversed`, to start with those still in cache. */
static Rows active_rows(Tape *tape, const Node *node, const float *in, int64_t inputs,
                        bool reversed) {
    int64_t count = 0;
    for (int64_t turn = 0; turn < inputs; turn++) {
        const int64_t i = reversed ? inputs - 1 - turn : turn;
        tape->active[count] = (int32_t)i;
        tape->scratch[count] = in[i];
        count += in[i] != 0;
    }
    return (Rows){node->weights, count, node->size, node->size};
}

static void add_dense(Tape *tape, const Node *node, const float *in, int64_t inputs, float *out) {
    if (!reads_sparsely(tape, node)) {
        const Blocks b = batch_blocks(tape, node);
        const int64_t depth = inputs / node->blocks.outer;
        kernels()->multiply(&(Product){b.outer, b.count, depth, by_rows(in, depth),
                                       .packed = node->packed, .out = out, .out_stride = b.count,
                                       .accumulate = true});
        return;
    }
    for (int64_t row = 0; row < tape->count; row++) {
        Rows rows = active_rows(tape, node, in + row * inputs, inputs, false);
        kernels()->add_rows(&rows, tape->active, tape->scratch, out + row * node->size);
    }
}

/* An inactive unit gets no gradient here, as its ReLU would zero it anyway. */
static void add_dense_back(Tape *tape, const Node *node, const float *in, int64_t inputs,
                           const float *from, float *to) {
    if (!reads_sparsely(tape, node)) {
        const Blocks b = batch_blocks(tape, node);
        const int64_t depth = inputs / node->blocks.outer;
        kernels()->multiply(&(Product){b.outer, depth, b.count, by_rows(from, b.count),
                                       .packed = node->packed_transpose, .out = to,
                                       .out_stride = depth, .accumulate = true});
        return;
    }
    for (int64_t row = 0; row < tape->count; row++) {
        Rows rows = active_rows(tape, node, in + row * inputs, inputs, true);
        kernels()->dot_rows(&rows, tape->active, from + row * node->size, tape->scratch);
        for (int64_t i = 0; i < rows.count; i++)
            to[row * inputs + tape->active[i]] += tape->scratch[i];
    }
}

static void add_convolution(Tape *tape, const Node *node, bool adjoint, const float *from,
                            float *to) {
    convolution_add(node->convolution, node->convolution->transposed != adjoint, from,
                    batch_blocks(tape, node).outer, to,
                    (ConvolutionScratch){tape->scratch, tape->active});
}

/* A branch that is not taken may hold NaN, which a mask of 0 must stop. */
static inline float masked(float value, float mask) {
    return mask != 0 ? value : 0;
}

static void add_selected(const float *in, const float *mask, float *out, int64_t n) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        out[i] += masked(in[i], mask[i]);
}

static void add_times_back(const float *from, const float *factor, float *to, int64_t n) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        to[i] += masked(from[i] * factor[i], from[i]);
}

static void add_product(int64_t rows, int64_t columns, int64_t depth, Strided left, Strided right,
                        float *out) {
    kernels()->multiply(&(Product){rows, columns, depth, left, right, .out = out,
                                   .out_stride = columns, .accumulate = true});
}

/* With `from`, the gradients of both factors; without, their product. */
static void add_products(Tape *tape, const Node *node, const float *from, float *out) {
    const Blocks b = batch_blocks(tape, node);
    const int64_t depth = tape->network->nodes[node->in].size / node->blocks.outer / b.count;
    for (int64_t block = 0; block < b.outer; block++) {
        const int64_t left_at = block * b.count * depth, right_at = block * depth * b.inner,
                      at = block * b.count * b.inner;
        const float *left = tape->values[node->in] + left_at,
                    *right = tape->values[node->other] + right_at;
        if (!from) {
            add_product(b.count, b.inner, depth, by_rows(left, depth), by_rows(right, b.inner),
                        out + at);
            continue;
        }
        add_product(b.count, depth, b.inner, by_rows(from + at, b.inner),
                    transposed(right, b.inner), tape->gradients[node->in] + left_at);
        add_product(depth, b.inner, b.count, transposed(left, depth), by_rows(from + at, b.inner),
                    tape->gradients[node->other] + right_at);
    }
}

static void add_resampled(const Node *node, const float *in, float *out) {
    for (int tap = 0; tap < node->taps; tap++) {
        const int32_t *sources = node->sources + tap * node->size;
        const float *weights = node->weights + tap * node->size;
#pragma omp simd
        for (int64_t i = 0; i < node->size; i++)
            out[i] += masked(weights[i] * in[sources[i]], weights[i]);
    }
}

static void add_resampled_back(const Node *node, const float *from, float *to) {
    for (int64_t first = 0; first < node->taps * node->size; first += node->size)
        for (int64_t i = 0; i < node->size; i++)
            to[node->sources[first + i]] += node->weights[first + i] * from[i];
}

/* Those that need not start from their bias or from zero. */
static bool overwrites(NodeKind kind) {
    return kind == NODE_FUNCTION || kind == NODE_ADD || kind == NODE_MULTIPLY ||
           kind == NODE_AFFINE || kind == NODE_LARGEST || kind == NODE_STANDARDISE;
}

static void forward_node(Tape *tape, const Node *node, float *out) {
    const float *in = tape->values[node->in], *other = tape->values[node->other];
    const int64_t inputs = tape->network->nodes[node->in].size, n = node->size,
                  all = tape->count * n;
    const Blocks blocks = batch_blocks(tape, node);
    if (!overwrites(node->kind))
        blocks_fill(node->bias ? blocks : (Blocks){1, all, 1}, node->bias, out);
    switch (node->kind) {
    case NODE_INPUT:
    case NODE_CONSTANT: break;
    case NODE_FUNCTION: kernels()->activate(node->function, in, out, all); break;
    case NODE_DENSE: add_dense(tape, node, in, inputs, out); break;
    case NODE_CONVOLUTION: add_convolution(tape, node, false, in, out); break;
    case NODE_ADD: mix_f32(out, 1, in, 1, other, all); break;
    case NODE_MULTIPLY: times_f32(out, in, other, all); break;
    case NODE_AFFINE: blocks_scale(blocks, in, node->weights, node->bias, out); break;
    case NODE_SELECT: add_selected(in, other, out, all); break;
    case NODE_SUM: blocks_add_sum(blocks, in, out); break;
    case NODE_LARGEST: blocks_largest(blocks, in, out); break;
    case NODE_REPEAT: blocks_add_repeats(blocks, in, out); break;
    case NODE_STANDARDISE: blocks_standardise(blocks, node->function.a, in, out); break;
    case NODE_PRODUCT: add_products(tape, node, NULL, out); break;
    case NODE_RESAMPLE:
        for (int64_t row = 0; row < tape->count; row++)
            add_resampled(node, in + row * inputs, out + row * n);
    }
}

static void backward_node(Tape *tape, const Node *node, const float *out, const float *from) {
    const float *in = tape->values[node->in], *other = tape->values[node->other];
    float *to = tape->gradients[node->in], *to_other = tape->gradients[node->other];
    const int64_t inputs = tape->network->nodes[node->in].size, n = node->size,
                  all = tape->count * n;
    const Blocks blocks = batch_blocks(tape, node);
    switch (node->kind) {
    case NODE_INPUT:
    case NODE_CONSTANT: break;
    case NODE_FUNCTION: kernels()->activate_back(node->function, in, out, from, to, all); break;
    case NODE_DENSE: add_dense_back(tape, node, in, inputs, from, to); break;
    case NODE_CONVOLUTION: add_convolution(tape, node, true, from, to); break;
    case NODE_ADD:
        add_scaled_f32(to, 1, from, all);
        add_scaled_f32(to_other, 1, from, all);
        break;
    case NODE_MULTIPLY:
        add_times_back(from, other, to, all);
        add_times_back(from, in, to_other, all);
        break;
    case NODE_AFFINE: blocks_scale_back(blocks, node->weights, from, to); break;
    case NODE_SELECT: add_selected(from, other, to, all); break;
    case NODE_SUM: blocks_add_repeats(blocks, from, to); break;
    case NODE_LARGEST: blocks_largest_back(blocks, in, out, from, to); break;
    case NODE_REPEAT: blocks_add_sum(blocks, from, to); break;
    case NODE_STANDARDISE:
        blocks_standardise_back(blocks, node->function.a, in, out, from, to);
        break;
    case NODE_PRODUCT: add_products(tape, node, from, NULL); break;
    case NODE_RESAMPLE:
        for (int64_t row = 0; row < tape->count; row++)
            add_resampled_back(node, from + row * n, to + row * inputs);
    }
}

const float *tape_forward(Tape *tape, const float *latents, int64_t count) {
    const Network *network = tape->network;
    tape->count = count;
    COPY(tape->values[0], latents, count * network->nodes[0].size);
    for (int i = 1; i < network->count; i++)
        forward_node(tape, &network->nodes[i], tape->values[i]);
    return tape->values[network->count - 1];
}

const float *tape_backward(Tape *tape, const float *cotangents) {
    const Network *network = tape->network;
    const int last = network->count - 1;
    if (last == 0) return cotangents;
    for (int i = 0; i < last; i++)
        ZERO(tape->gradients[i], tape->count * network->nodes[i].size);
    for (int i = last; i > 0; i--)
        backward_node(tape, &network->nodes[i], tape->values[i],
                      i == last ? cotangents : tape->gradients[i]);
    return tape->gradients[0];
}
