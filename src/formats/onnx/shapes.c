/* Operators that change only a shape. */
#include "formats/onnx/gather.h"

static planted_status import_identity(Importer *importer, Value *out) {
    *out = *input(importer, 0);
    return PLANTED_OK;
}

static planted_status import_dropout(Importer *importer, Value *out) {
    const Value *training = NULL;
    TRY(constant_input(importer, 2, &training));
    if (training && shape_size(&training->shape) > 0 && training->numbers[0] != 0)
        return REFUSE(importer, "it is in training mode; call eval() before exporting");
    return import_identity(importer, out);
}

static planted_status import_expand(Importer *importer, Value *out) {
    Shape wanted, shape;
    TRY(shape_input(importer, 1, &wanted));
    TRY(common_shape(importer, &input(importer, 0)->shape, &wanted, &shape));
    return broadcast(importer, input(importer, 0), &shape, out);
}

static planted_status reshape(const Importer *importer, Shape shape, Value *out) {
    *out = *input(importer, 0);
    if (shape_size(&shape) != shape_size(&out->shape))
        return REFUSE(importer, "shape %s cannot become %s", shape_text(&out->shape).text,
                      shape_text(&shape).text);
    out->shape = shape;
    return PLANTED_OK;
}

static planted_status import_reshape(Importer *importer, Value *out) {
    const Value *in = input(importer, 0);
    Shape shape;
    TRY(shape_input(importer, 1, &shape));
    /* A graph exported for a fixed batch has that batch written into its shapes. */
    if (!in->numbers && shape.extent[0] == importer->exported_batch) shape.extent[0] = 1;
    int inferred = -1;
    for (int axis = 0; axis < shape.axes; axis++) {
        if (shape.extent[axis] == 0 && axis < in->shape.axes &&
            !integer_attribute(importer, "allowzero", 0))
            shape.extent[axis] = in->shape.extent[axis];
        if (shape.extent[axis] == -1 && inferred < 0) shape.extent[inferred = axis] = 1;
    }
    if (inferred >= 0 && shape_size(&shape) > 0)
        shape.extent[inferred] = shape_size(&in->shape) / shape_size(&shape);
    return reshape(importer, shape, out);
}

static planted_status import_flatten(Importer *importer, Value *out) {
    Shape before = input(importer, 0)->shape;
    int64_t given = integer_attribute(importer, "axis", 1);
    int axis = before.axes;
    if (given != before.axes) TRY(resolve_axis(importer, given, before.axes, &axis));
    int64_t after = shape_size_from(&before, axis);
    before.axes = axis;
    return reshape(importer, (Shape){2, {shape_size(&before), after}}, out);
}

static planted_status import_squeeze(Importer *importer, Value *out) {
    const Shape *before = &input(importer, 0)->shape;
    Integers axes;
    bool dropped[AXES_MAX] = {0};
    TRY(integer_list(importer, "axes", 1, &axes));
    TRY(mark_axes(importer, &axes, before->axes, dropped));
    Shape shape = {0};
    /* With no list, every axis of extent 1 goes. The batch axis stays if it was longer at export.
     */
    int first_droppable = input(importer, 0)->numbers ? 0 : importer->exported_batch > 1;
    for (int axis = 0; axis < before->axes; axis++)
        if (axes.count ? !dropped[axis] : before->extent[axis] != 1 || axis < first_droppable)
            shape.extent[shape.axes++] = before->extent[axis];
    return reshape(importer, shape, out);
}

static planted_status import_unsqueeze(Importer *importer, Value *out) {
    const Shape *before = &input(importer, 0)->shape;
    Integers axes;
    bool added[AXES_MAX] = {0};
    TRY(integer_list(importer, "axes", 1, &axes));
    Shape shape = {.axes = before->axes + axes.count};
    TRY(mark_axes(importer, &axes, shape.axes, added));
    for (int axis = 0, old = 0; axis < shape.axes; axis++)
        shape.extent[axis] = added[axis] ? 1 : before->extent[old++];
    return reshape(importer, shape, out);
}

const OnnxOperator onnx_shapes[] = {
    {"Identity", 1, 0, import_identity},   {"Dropout", 1, 0, import_dropout},
    {"Expand", 2, 0, import_expand},       {"Reshape", 2, 0, import_reshape},
    {"Flatten", 1, 0, import_flatten},     {"Squeeze", 1, 0, import_squeeze},
    {"Unsqueeze", 1, 0, import_unsqueeze}, {0},
};
