/* The importer runs the graph once, for a batch of one. What does not depend on the latents, shape
 * arithmetic included, is computed on the spot; the rest becomes nodes of the network. */
#ifndef PLANTED_FORMATS_ONNX_IMPORTER_H
#define PLANTED_FORMATS_ONNX_IMPORTER_H

#include "base/numbers.h"
#include "base/text.h"
#include "formats/onnx/onnx.h"
#include "model.pb-c.h"

typedef struct {
    Shape shape;
    double *numbers; /* NULL if the value depends on the latents, and so is `node` */
    int node;
    bool integral;
} Value;

typedef struct {
    const char *path;
    int64_t opset;
    int64_t exported_batch; /* the input's fixed batch size, or 1 */
    int64_t allowance;      /* numbers that may still be made, which bounds time and memory */
    Network *network;
    Sidecar **sidecars;
    Arena *kept, *scratch;
    planted_error *error;

    /* The node in hand. An omitted input is NULL. */
    const Onnx__Node *node;
    const Value **inputs;
    int input_count;
} Importer;

typedef planted_status (*Handler)(Importer *importer, Value *out);

typedef struct {
    const char *name;
    int required_inputs;
    Handler handle;
} OnnxOperator;

/* Each list ends with a NULL name. */
extern const OnnxOperator onnx_elementwise[], onnx_shapes[], onnx_selections[], onnx_layers[];

#define REFUSE(importer, ...) BAD_DATA((importer)->error, __VA_ARGS__)

planted_status onnx_tensor(Importer *importer, const Onnx__Tensor *tensor, Value *out);

/* Checks a shape against the limits, and charges it to the allowance. */
planted_status reserve(Importer *importer, const Shape *shape);
planted_status new_constant(Importer *importer, Shape shape, bool integral, Value *out);
planted_status new_node(Importer *importer, Shape shape, Node node, Value *out);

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

/* A short list that older opsets give as the attribute `name`, and newer ones as an input.
 * It is empty if absent. Entries are clamped to +-2^30, so that products of two cannot overflow. */
planted_status integer_list(const Importer *importer, const char *name, int position,
                            Integers *list);

/* Turns an axis that may count from the end into one below `axes`. */
planted_status resolve_axis(const Importer *importer, int64_t given, int axes, int *axis);

/* Repeats a value to a shape, by NumPy's rule. */
planted_status broadcast(Importer *importer, const Value *value, const Shape *shape, Value *out);
planted_status common_shape(const Importer *importer, const Shape *a, const Shape *b, Shape *out);

/* `operation` is one of + - * / ^ % < > = */
planted_status binary(Importer *importer, char operation, const Value *a, const Value *b,
                      Value *out);

/* Along `axis`, entry i of the result is entry picks[i] of the value, or zero if that is -1. */
planted_status select_along(Importer *importer, const Value *value, int axis, const int64_t *picks,
                            int64_t count, Value *out);

planted_status transpose(Importer *importer, const Value *value, const int64_t *order, Value *out);
planted_status import_resize(Importer *importer, Value *out);

#endif
