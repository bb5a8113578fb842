/* The importer runs the graph once, for a batch of one. What does not depend on the latents, shape
 * arithmetic included, is computed on the spot; the rest becomes nodes of the network. */
#ifndef PLANTED_FORMATS_ONNX_IMPORTER_H
#define PLANTED_FORMATS_ONNX_IMPORTER_H

#include "base/choice.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/format.h"
#include "model.pb-c.h"
#include "prior/prior.h"

/* A small file can describe a huge graph. So the importer may make only so many numbers of each
 * kind, plus some for each weight that the file holds. docs/reliability.md states the limits. */
typedef enum {
    CONSTANTS,   /* and weights */
    LOOKUPS,     /* the places that a rearrangement reads from */
    ACTIVATIONS, /* what the nodes give for one signal; they take no memory until it is made */
    ALLOWANCE_COUNT
} Allowance;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define ALLOWANCES_FREE \
    { 1 << 18, 1 << 18, 1 << 20 }
#else
#define ALLOWANCES_FREE \
    { 1 << 25, 1 << 27, 1 << 29 }
#endif
enum { ALLOWANCE_PER_WEIGHT = 32 };

/* A mask of minus infinity before a Softmax becomes this, since weights must be finite. */
#define MASKED_OUT (-1e30)

/* The codes of ONNX's TensorProto.DataType that are read. */
enum {
    ONNX_FLOAT = 1,
    ONNX_UINT8 = 2,
    ONNX_INT8 = 3,
    ONNX_INT16 = 5,
    ONNX_INT32 = 6,
    ONNX_INT64 = 7,
    ONNX_BOOL = 9,
    ONNX_FLOAT16 = 10,
    ONNX_DOUBLE = 11,
    ONNX_BFLOAT16 = 16
};

static inline bool is_real_type(int64_t type) {
    return type == ONNX_FLOAT || type == ONNX_FLOAT16 || type == ONNX_DOUBLE ||
           type == ONNX_BFLOAT16;
}

/* A tensor of the graph. */
typedef struct {
    Shape shape;
    double *numbers; /* of a constant; NULL if the value depends on the latents */
    int node;        /* that computes it, in that case */
    bool integral;   /* of an integer type, so that division truncates */
} Value;

typedef struct {
    const Source *source;
    int64_t opset;
    int64_t exported_batch; /* the fixed batch size that is being cut to 1, or else 1 */
    int64_t left[ALLOWANCE_COUNT];
    Network *network;
    Sidecar **sidecars;
    Arena *kept, *scratch; /* the first lives as long as the prior */
    planted_error *error;

    /* The node being imported. An omitted input is NULL. */
    const Onnx__Node *node;
    int variant;
    const Value **inputs;
    int input_count;
    int output_count; /* 1, unless the handler fills more */
} Importer;

/* `out` has room for each of the node's outputs. */
typedef planted_status (*Handler)(Importer *importer, Value *out);

typedef struct {
    const char *name;
    int required_inputs;
    int variant; /* tells apart the operators that share a handler */
    Handler handle;
} OnnxOperator;

/* Each list ends with a NULL name. */
extern const OnnxOperator onnx_elementwise[], onnx_logic[], onnx_shapes[], onnx_constants[],
    onnx_selections[], onnx_products[], onnx_convolutions[], onnx_resizes[], onnx_reductions[],
    onnx_normalisations[], onnx_pools[], onnx_attention[];

#define REFUSE(importer, ...) BAD_DATA((importer)->error, __VA_ARGS__)

planted_status onnx_tensor(Importer *importer, const Onnx__Tensor *tensor, Value *out);

/* Checks a shape against the limits, and charges it to an allowance. */
planted_status reserve(Importer *importer, Allowance allowance, const Shape *shape);
planted_status new_constant(Importer *importer, Shape shape, bool integral, Value *out);
planted_status new_node(Importer *importer, Shape shape, Node node, Value *out);

/* A constant as a node, for an operation that is not folded. Any other value stays as it is. */
planted_status as_node(Importer *importer, const Value *value, Value *out);

/* The blocks whose middle is the axes from `first` up to `end`. */
Blocks blocks_around(const Shape *shape, int first, int end);

/* NULL for an input that is omitted. The second refuses one that depends on the latents. */
const Value *input(const Importer *importer, int position);
planted_status constant_input(const Importer *importer, int position, const Value **value);

const Onnx__Attribute *attribute(const Importer *importer, const char *name);
int64_t integer_attribute(const Importer *importer, const char *name, int64_t otherwise);
double real_attribute(const Importer *importer, const char *name, double otherwise);
const char *text_attribute(const Importer *importer, const char *name, const char *otherwise);

typedef struct {
    int count;
    int64_t at[2 * AXES_MAX];
} Integers;

/* The position of an input that no opset has. */
enum { ATTRIBUTE_ONLY = -1 };

/* A short list that older opsets give as the attribute `name`, and newer ones as an input.
 * It is empty if absent. */
planted_status integer_list(const Importer *importer, const char *name, int position,
                            Integers *list);

/* An input that lists a shape's extents. */
planted_status shape_input(const Importer *importer, int position, Shape *shape);

/* Input `position` as one constant for each channel, shaped to broadcast over `shape`. */
planted_status per_channel(const Importer *importer, int position, const Shape *shape, Value *out);

/* Checks an axis, and turns a negative one, which counts from the end, into its position. */
planted_status resolve_axis(const Importer *importer, int64_t given, int axes, int *axis);

/* Sets a flag for each axis in the list, which may not repeat one. */
planted_status mark_axes(const Importer *importer, const Integers *list, int axes, bool *marked);

#endif
