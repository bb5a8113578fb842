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

static bool reads_sparsely(const Tape *tape, const Node *node) {
    return tape->count <= SPARSE_BATCH_MAX &&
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
        kernels()->multiply(&(Product){tape->count, node->size, inputs, by_rows(in, inputs),
                                       .packed = node->packed, .out = out, .out_stride = node->size,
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
        kernels()->multiply(&(Product){tape->count, inputs, node->size, by_rows(from, node->size),
                                       .packed = node->packed_transpose, .out = to,
                                       .out_stride = inputs, .accumulate = true});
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
    convolution_add(node->convolution, node->convolution->transposed != adjoint, from, tape->count,
                    to, (ConvolutionScratch){tape->scratch, tape->active});
}

static void add_resampled(const Node *node, const float *in, float *out) {
    for (int tap = 0; tap < node->taps; tap++) {
        const int32_t *sources = node->sources + tap * node->size;
        const float *weights = node->weights + tap * node->size;
#pragma omp simd
        for (int64_t i = 0; i < node->size; i++)
            out[i] += weights[i] * in[sources[i]];
    }
}

static void add_resampled_back(const Node *node, const float *from, float *to) {
    for (int64_t first = 0; first < node->taps * node->size; first += node->size)
        for (int64_t i = 0; i < node->size; i++)
            to[node->sources[first + i]] += node->weights[first + i] * from[i];
}

static void forward_node(Tape *tape, const Node *node, float *out) {
    const float *in = tape->values[node->in], *other = tape->values[node->other];
    const int64_t inputs = tape->network->nodes[node->in].size, n = node->size,
                  all = tape->count * n;
    const bool adds =
        node->kind == NODE_DENSE || node->kind == NODE_CONVOLUTION || node->kind == NODE_RESAMPLE;
    for (int64_t row = 0; adds && row < tape->count; row++) {
        if (node->bias)
            COPY(out + row * n, node->bias, n);
        else
            ZERO(out + row * n, n);
    }
    switch (node->kind) {
    case NODE_FUNCTION: kernels()->activate(node->function, in, out, all); break;
    case NODE_DENSE: add_dense(tape, node, in, inputs, out); break;
    case NODE_CONVOLUTION: add_convolution(tape, node, false, in, out); break;
    case NODE_ADD: mix_f32(out, 1, in, 1, other, all); break;
    case NODE_MULTIPLY: times_f32(out, in, other, all); break;
    case NODE_AFFINE:
        for (int64_t at = 0; at < all; at += n)
            kernels()->multiply_add(out + at, in + at, node->weights, node->bias, n);
        break;
    default:
        for (int64_t row = 0; row < tape->count; row++)
            add_resampled(node, in + row * inputs, out + row * n);
    }
}

static void backward_node(Tape *tape, const Node *node, const float *out, const float *from) {
    const float *in = tape->values[node->in];
    float *to = tape->gradients[node->in], *to_other = tape->gradients[node->other];
    const int64_t inputs = tape->network->nodes[node->in].size, n = node->size,
                  all = tape->count * n;
    switch (node->kind) {
    case NODE_FUNCTION: kernels()->activate_back(node->function, in, out, from, to, all); break;
    case NODE_DENSE: add_dense_back(tape, node, in, inputs, from, to); break;
    case NODE_CONVOLUTION: add_convolution(tape, node, true, from, to); break;
    case NODE_ADD:
        add_scaled_f32(to, 1, from, all);
        add_scaled_f32(to_other, 1, from, all);
        break;
    case NODE_MULTIPLY:
        kernels()->multiply_add(to, from, tape->values[node->other], to, all);
        kernels()->multiply_add(to_other, from, in, to_other, all);
        break;
    case NODE_AFFINE:
        for (int64_t at = 0; at < all; at += n)
            kernels()->multiply_add(to + at, from + at, node->weights, to + at, n);
        break;
    default:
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
