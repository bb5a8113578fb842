#include "formats/onnx/importer.h"

/* Integers from the file are clamped to this size, so that the product of two cannot overflow. */
#define INTEGER_MAX 0x1p30

planted_status reserve(Importer *importer, Allowance allowance, const Shape *shape) {
    int64_t size = shape_size(shape);
    bool fits = size >= 0 && size <= TENSOR_MAX;
    /* An empty tensor is held to the limit too, since loops run over its other axes. */
    double span = 1;
    for (int axis = 0; axis < shape->axes; axis++)
        span *= (double)larger(1, shape->extent[axis]);
    fits &= span <= TENSOR_MAX;
    if (!fits)
        return REFUSE(importer,
                      "a tensor of shape %s is impossible, or passes the limit of 2^28 numbers",
                      shape_text(shape).text);
    importer->left[allowance] -= (int64_t)span;
    return importer->left[allowance] >= 0
               ? PLANTED_OK
               : REFUSE(importer, "the graph's tensors are far larger than its weights");
}

planted_status new_constant(Importer *importer, Shape shape, bool integral, Value *out) {
    TRY(reserve(importer, CONSTANTS, &shape));
    *out = (Value){.shape = shape,
                   .numbers = NEW(importer->scratch, double, shape_size(&shape)),
                   .integral = integral};
    return out->numbers ? PLANTED_OK : NO_MEMORY(importer->error);
}

planted_status new_node(Importer *importer, Shape shape, Node node, Value *out) {
    TRY(reserve(importer, ACTIVATIONS, &shape));
    node.size = shape_size(&shape);
    TRY(network_add(importer->network, node, importer->kept, importer->error));
    *out = (Value){.shape = shape, .node = importer->network->count - 1};
    return PLANTED_OK;
}

planted_status as_node(Importer *importer, const Value *value, Value *out) {
    const Value given = *out = *value;
    if (!given.numbers) return PLANTED_OK;
    const int64_t size = shape_size(&given.shape);
    TRY(reserve(importer, CONSTANTS, &given.shape));
    float *numbers = NEW(importer->kept, float, size);
    if (!numbers) return NO_MEMORY(importer->error);
    for (int64_t i = 0; i < size; i++)
        numbers[i] = (float)(given.numbers[i] == -INFINITY ? MASKED_OUT : given.numbers[i]);
    return new_node(importer, given.shape, (Node){NODE_CONSTANT, .bias = numbers}, out);
}

Blocks blocks_around(const Shape *shape, int first, int end) {
    Shape before = *shape, through = *shape;
    before.axes = first;
    through.axes = end;
    return (Blocks){shape_size(&before), shape_size_from(&through, first),
                    shape_size_from(shape, end)};
}

const Value *input(const Importer *importer, int position) {
    return position >= 0 && position < importer->input_count ? importer->inputs[position] : NULL;
}

planted_status constant_input(const Importer *importer, int position, const Value **value) {
    *value = input(importer, position);
    if (*value && !(*value)->numbers)
        return REFUSE(importer, "input %d must not depend on the latents", position + 1);
    return PLANTED_OK;
}

const Onnx__Attribute *attribute(const Importer *importer, const char *name) {
    for (size_t i = 0; i < importer->node->n_attributes; i++)
        if (text_is(importer->node->attributes[i]->name, name))
            return importer->node->attributes[i];
    return NULL;
}

int64_t integer_attribute(const Importer *importer, const char *name, int64_t otherwise) {
    const Onnx__Attribute *found = attribute(importer, name);
    return found ? (int64_t)clamp((double)found->integer, -INTEGER_MAX, INTEGER_MAX) : otherwise;
}

double real_attribute(const Importer *importer, const char *name, double otherwise) {
    const Onnx__Attribute *found = attribute(importer, name);
    return found ? found->real : otherwise;
}

const char *text_attribute(const Importer *importer, const char *name, const char *otherwise) {
    const Onnx__Attribute *found = attribute(importer, name);
    return found && found->text ? found->text : otherwise;
}

planted_status integer_list(const Importer *importer, const char *name, int position,
                            Integers *list) {
    const Onnx__Attribute *found = attribute(importer, name);
    const Value *value = NULL;
    TRY(constant_input(importer, position, &value));
    int64_t count = value ? shape_size(&value->shape) : found ? (int64_t)found->n_integers : 0;
    if (count > COUNT_OF(list->at)) return REFUSE(importer, "'%s' is too long", name);
    *list = (Integers){.count = (int)count};
    for (int i = 0; i < count; i++)
        list->at[i] =
            (int64_t)fmax(-INTEGER_MAX, fmin(value ? value->numbers[i] : (double)found->integers[i],
                                             INTEGER_MAX));
    return PLANTED_OK;
}

planted_status resolve_axis(const Importer *importer, int64_t given, int axes, int *axis) {
    if (given < -axes || given >= axes)
        return REFUSE(importer, "axis %" PRId64 " is out of range", given);
    *axis = (int)(given < 0 ? given + axes : given);
    return PLANTED_OK;
}

planted_status mark_axes(const Importer *importer, const Integers *list, int axes, bool *marked) {
    if (axes > AXES_MAX) return REFUSE(importer, "a tensor has more than %d axes", AXES_MAX);
    for (int i = 0, axis = 0; i < list->count; i++) {
        TRY(resolve_axis(importer, list->at[i], axes, &axis));
        if (marked[axis]) return REFUSE(importer, "an axis is listed twice");
        marked[axis] = true;
    }
    return PLANTED_OK;
}

planted_status shape_input(const Importer *importer, int position, Shape *shape) {
    Integers extents;
    TRY(integer_list(importer, "shape", position, &extents));
    if (extents.count > AXES_MAX)
        return REFUSE(importer, "a tensor has more than %d axes", AXES_MAX);
    *shape = (Shape){.axes = extents.count};
    COPY(shape->extent, extents.at, extents.count);
    return PLANTED_OK;
}

planted_status per_channel(const Importer *importer, int position, const Shape *shape, Value *out) {
    const Value *given = NULL;
    TRY(constant_input(importer, position, &given));
    if (shape->axes < 2 || shape_size(&given->shape) != shape->extent[1])
        return REFUSE(importer, "input %d needs one number for each channel", position + 1);
    *out = *given;
    out->shape.axes = shape->axes;
    for (int axis = 0; axis < shape->axes; axis++)
        out->shape.extent[axis] = axis == 1 ? shape->extent[1] : 1;
    return PLANTED_OK;
}
