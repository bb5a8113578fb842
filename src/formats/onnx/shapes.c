/* Constants, and operators that read or change only a shape. */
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

static planted_status import_constant(Importer *importer, Value *out) {
    const Onnx__Attribute *given =
        importer->node->n_attributes == 1 ? importer->node->attributes[0] : NULL;
    if (given && given->tensor) return onnx_tensor(importer, given->tensor, out);
    const char *form = given ? given->name : NULL;
    const bool integral = text_is(form, "value_int") || text_is(form, "value_ints"),
               is_list = text_is(form, "value_ints") || text_is(form, "value_floats");
    if (!integral && !is_list && !text_is(form, "value_float"))
        return REFUSE(importer, "it holds no numbers");
    int64_t count = is_list ? (int64_t)(integral ? given->n_integers : given->n_reals) : 1;
    TRY(new_constant(importer, (Shape){is_list, {count}}, integral, out));
    for (int64_t i = 0; i < count; i++) {
        if (integral)
            out->numbers[i] = (double)(is_list ? given->integers[i] : given->integer);
        else
            out->numbers[i] = is_list ? given->reals[i] : given->real;
    }
    return PLANTED_OK;
}

static planted_status rounded(Importer *importer, double (*rounding)(double), bool integral,
                              Value *out) {
    const Value *in = NULL;
    TRY(constant_input(importer, 0, &in));
    TRY(new_constant(importer, in->shape, integral, out));
    for (int64_t i = 0, size = shape_size(&in->shape); i < size; i++)
        out->numbers[i] = rounding(in->numbers[i]);
    return PLANTED_OK;
}

static planted_status import_floor(Importer *importer, Value *out) {
    return rounded(importer, floor, false, out);
}

static double truth_value(double x) {
    return x != 0;
}

static planted_status import_cast(Importer *importer, Value *out) {
    const Value *like = input(importer, 1);
    int64_t type = integer_attribute(importer, "to", ONNX_FLOAT);
    const bool to_real =
        type == ONNX_FLOAT || type == ONNX_FLOAT16 || type == ONNX_DOUBLE || type == ONNX_BFLOAT16;
    if (like ? like->integral : !to_real)
        return rounded(importer, type == ONNX_BOOL ? truth_value : trunc, true, out);
    *out = *input(importer, 0);
    out->integral = false;
    return PLANTED_OK;
}

static planted_status import_shape(Importer *importer, Value *out) {
    const Shape *shape = &input(importer, 0)->shape;
    int64_t ends[] = {integer_attribute(importer, "start", 0),
                      integer_attribute(importer, "end", shape->axes)};
    for (int i = 0; i < 2; i++)
        ends[i] = ends[i] < 0 ? larger(0, ends[i] + shape->axes) : smaller(ends[i], shape->axes);
    TRY(new_constant(importer, (Shape){1, {larger(0, ends[1] - ends[0])}}, true, out));
    for (int64_t axis = ends[0]; axis < ends[1]; axis++)
        out->numbers[axis - ends[0]] = (double)shape->extent[axis];
    return PLANTED_OK;
}

static planted_status shape_input(const Importer *importer, int position, Shape *shape) {
    Integers extents;
    TRY(integer_list(importer, "shape", position, &extents));
    if (extents.count > AXES_MAX)
        return REFUSE(importer, "a tensor has more than %d axes", AXES_MAX);
    *shape = (Shape){.axes = extents.count};
    COPY(shape->extent, extents.at, extents.count);
    return PLANTED_OK;
}

static planted_status import_constant_of_shape(Importer *importer, Value *out) {
    const Onnx__Attribute *given = attribute(importer, "value");
    Value fill = {.numbers = &(double){0}};
    Shape shape;
    if (given && given->tensor) TRY(onnx_tensor(importer, given->tensor, &fill));
    if (shape_size(&fill.shape) != 1) return REFUSE(importer, "its value must be one number");
    fill.shape.axes = 0;
    TRY(shape_input(importer, 0, &shape));
    TRY(new_constant(importer, shape, fill.integral, out));
    for (int64_t i = 0, size = shape_size(&shape); i < size; i++)
        out->numbers[i] = fill.numbers[0];
    return PLANTED_OK;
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

static planted_status mark_axes(const Importer *importer, const Integers *list, int axes,
                                bool *marked) {
    if (axes > AXES_MAX) return REFUSE(importer, "a tensor has more than %d axes", AXES_MAX);
    for (int i = 0, axis = 0; i < list->count; i++) {
        TRY(resolve_axis(importer, list->at[i], axes, &axis));
        if (marked[axis]) return REFUSE(importer, "an axis is listed twice");
        marked[axis] = true;
    }
    return PLANTED_OK;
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
    {"Constant", 0, 0, import_constant},   {"Floor", 1, 0, import_floor},
    {"Cast", 1, 0, import_cast},           {"CastLike", 2, 0, import_cast},
    {"Shape", 1, 0, import_shape},         {"ConstantOfShape", 1, 0, import_constant_of_shape},
    {"Expand", 2, 0, import_expand},       {"Reshape", 2, 0, import_reshape},
    {"Flatten", 1, 0, import_flatten},     {"Squeeze", 1, 0, import_squeeze},
    {"Unsqueeze", 1, 0, import_unsqueeze}, {0},
};
