/* A network as a graph of flat tensors. Node 0 is the latent vector, and each node reads only
 * earlier ones. Shapes are the importer's business: here a tensor is just its numbers. */
#ifndef PLANTED_PRIOR_NETWORK_H
#define PLANTED_PRIOR_NETWORK_H

#include "prior/blocks.h"
#include "prior/convolution.h"

enum { NODES_MAX = 10000, TENSOR_MAX = 1 << 28, LATENT_DIM_MAX = 1 << 16 };

typedef enum {
    NODE_INPUT,
    NODE_DENSE,       /* in weights + bias, for each block; weights are inputs x outputs */
    NODE_FUNCTION,    /* entry by entry */
    NODE_AFFINE,      /* in * weights + bias, with a number of each for each of `count` */
    NODE_ADD,         /* in + other */
    NODE_MULTIPLY,    /* in * other */
    NODE_CONVOLUTION, /* plain or transposed, of an image in each block */
    NODE_RESAMPLE,    /* out[i] = the sum over taps t of weights[t][i] * in[sources[t][i]] */
    NODE_CONSTANT,    /* the bias alone */
    NODE_SELECT,      /* in where other is not 0; elsewhere 0, even for a NaN */
    NODE_SUM,         /* along `count` */
    NODE_LARGEST,     /* along `count` */
    NODE_REPEAT,      /* along `count` */
    NODE_STANDARDISE, /* each block; `function.a` is added to its variance */
    NODE_PRODUCT      /* in (count x depth) times other (depth x inner), for each block */
} NodeKind;

/* The arrays must live as long as the network. `bias` may be NULL. */
typedef struct {
    NodeKind kind;
    int in, other;
    int64_t size;
    const float *weights, *bias;
    Function function;
    const Convolution *convolution;
    const int32_t *sources;
    int taps;
    /* Of the output, or for a sum and a largest of the input. The bias has `count` numbers. Left at
     * zero, it becomes 1 x size x 1. */
    Blocks blocks;
    const float *packed, *packed_transpose; /* a dense node's weights, set by `network_finish` */
} Node;

typedef struct {
    Node *nodes;
    int count, capacity;
} Network;

/* Appends a node, which gets the number `network->count - 1`. */
planted_status network_add(Network *network, Node node, Arena *arena, planted_error *error);

/* Appends a dense layer and its activation. It copies the inputs x outputs weights and the bias. */
planted_status network_add_layer(Network *network, Strided weights, const float *bias,
                                 int64_t outputs, Function activation, Arena *arena,
                                 planted_error *error);

/* Makes `output` the last node, checks the weights and lays them out for speed. */
planted_status network_finish(Network *network, int output, Arena *arena, planted_error *error);

/* How many numbers all the nodes give for one signal. */
int64_t network_size(const Network *network);

/* How many numbers `node->weights` holds. */
int64_t node_weight_count(const Network *network, const Node *node);

/* Whether G(c x) = c G(x) for every c > 0, as in the paper's networks. */
bool network_is_homogeneous(const Network *network);

/* The activations that a state dict can name. */
#define ACTIVATION_NAMES "linear, relu, leaky_relu, elu, sigmoid, tanh, softplus, gelu or silu"
bool activation_parse(const char *name, Function *activation);
const char *activation_name(Function activation);

#endif
