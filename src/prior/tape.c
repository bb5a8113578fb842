#include "prior/tape.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* Up to this batch, reading only the weights of active units beats a product with all of them. */
enum { SPARSE_BATCH_MAX = 2 };

struct Tape {
    const Network *network;
    int64_t count;
    float **values, **gradients;
    float *scratch;
    int32_t *active;
};

Tape *tape_create(Arena *arena, const Network *network, int64_t capacity) {
    Tape *tape = NEW(arena, Tape, 1);
    float **tensors = NEW(arena, float *, 2 * network->count);
    if (arena->exhausted) return NULL;
    *tape = (Tape){network, 0, tensors, tensors + network->count, NULL, NULL};
    int64_t widest = 0, patches = 0;
    for (int i = 0; i < network->count; i++) {
        const Node *node = &network->nodes[i];
        tape->values[i] = NEW(arena, float, capacity * node->size);
        tape->gradients[i] = NEW(arena, float, capacity * node->size);
        widest = larger(widest, node->size);
        if (node->convolution) patches = larger(patches, convolution_patch_size(node->convolution));
    }
    tape->scratch = NEW(arena, float, larger(widest, patches));
    tape->active = NEW(arena, int32_t, widest);
    return arena->exhausted ? NULL : tape;
}

static bool reads_sparsely(const Tape *tape, const Node *node) {
    return tape->count <= SPARSE_BATCH_MAX &&
           tape->network->nodes[node->in].function.kind == FUNCTION_RELU;
}

/* The weight rows of the units that a ReLU left active, whose values go to the scratch. */
static Rows active_rows(Tape *tape, const Node *node, const float *in, int64_t inputs) {
    int64_t count = 0;
    for (int64_t i = 0; i < inputs; i++) {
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
        Rows rows = active_rows(tape, node, in + row * inputs, inputs);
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
        Rows rows = active_rows(tape, node, in + row * inputs, inputs);
        kernels()->dot_rows(&rows, tape->active, from + row * node->size, tape->scratch);
        for (int64_t i = 0; i < rows.count; i++)
            to[row * inputs + tape->active[i]] += tape->scratch[i];
    }
}

static void add_products(float *restrict out, const float *a, const float *b, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        out[i] += a[i] * b[i];
}

/* Adds a linear node's image of one row, or the image under its adjoint. */
static void add_linear(Tape *tape, const Node *node, bool adjoint, const float *from, float *to) {
    if (node->kind == NODE_AFFINE) {
        add_products(to, from, node->weights, node->size);
    } else if (node->kind == NODE_CONVOLUTION && node->convolution->transposed == adjoint) {
        convolution_add_features(node->convolution, node->weights, from, to, tape->scratch);
    } else if (node->kind == NODE_CONVOLUTION) {
        convolution_add_image(node->convolution, node->weights, from, to, tape->scratch);
    } else {
        for (int64_t i = 0, tap = 0; i < node->size; i++)
            for (int64_t end = tap + node->taps; tap < end; tap++) {
                if (adjoint)
                    to[node->sources[tap]] += node->weights[tap] * from[i];
                else
                    to[i] += node->weights[tap] * from[node->sources[tap]];
            }
    }
}

static void forward_node(Tape *tape, const Node *node, float *out) {
    const float *in = tape->values[node->in], *other = tape->values[node->other];
    const int64_t inputs = tape->network->nodes[node->in].size, all = tape->count * node->size;
    if (node->kind == NODE_FUNCTION)
        kernels()->activate(node->function, in, out, all);
    else if (node->kind == NODE_ADD)
        mix_f32(out, 1, in, 1, other, all);
    else if (node->kind == NODE_MULTIPLY)
        times_f32(out, in, other, all);
    else {
        for (int64_t row = 0; row < tape->count; row++) {
            if (node->bias)
                COPY(out + row * node->size, node->bias, node->size);
            else
                ZERO(out + row * node->size, node->size);
            if (node->kind != NODE_DENSE)
                add_linear(tape, node, false, in + row * inputs, out + row * node->size);
        }
        if (node->kind == NODE_DENSE) add_dense(tape, node, in, inputs, out);
    }
}

static void backward_node(Tape *tape, const Node *node, const float *out, const float *from) {
    const float *in = tape->values[node->in];
    float *to = tape->gradients[node->in];
    const int64_t inputs = tape->network->nodes[node->in].size, all = tape->count * node->size;
    switch (node->kind) {
    case NODE_FUNCTION: kernels()->activate_back(node->function, in, out, from, to, all); break;
    case NODE_DENSE: add_dense_back(tape, node, in, inputs, from, to); break;
    case NODE_ADD:
        add_scaled_f32(to, 1, from, all);
        add_scaled_f32(tape->gradients[node->other], 1, from, all);
        break;
    case NODE_MULTIPLY:
        add_products(to, from, tape->values[node->other], all);
        add_products(tape->gradients[node->other], from, in, all);
        break;
    default:
        for (int64_t row = 0; row < tape->count; row++)
            add_linear(tape, node, true, from + row * node->size, to + row * inputs);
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
