/* Operators that make constants, and those that only constants may pass through. */
#include "formats/onnx/arithmetic.h"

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

static planted_status import_ceil(Importer *importer, Value *out) {
    return rounded(importer, ceil, false, out);
}

static double truth_value(double x) {
    return x != 0;
}

static planted_status import_cast(Importer *importer, Value *out) {
    const Value *like = input(importer, 1);
    int64_t type = integer_attribute(importer, "to", ONNX_FLOAT);
    const bool to_whole = like ? like->integral : !is_real_type(type);
    *out = *input(importer, 0);
    if (!out->numbers && type == ONNX_BOOL) {
        TRY(apply(importer, (Function){.kind = FUNCTION_ABS}, out, out));
        return with_number(importer, '>', out, 0, out);
    }
    /* A comparison of varying values is whole already. */
    if (to_whole && (out->numbers || !out->integral))
        return rounded(importer, type == ONNX_BOOL ? truth_value : trunc, true, out);
    out->integral = to_whole;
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

static planted_status import_size(Importer *importer, Value *out) {
    TRY(new_constant(importer, (Shape){0}, true, out));
    out->numbers[0] = (double)shape_size(&input(importer, 0)->shape);
    return PLANTED_OK;
}

static planted_status number_input(const Importer *importer, int position, double *number) {
    const Value *given = NULL;
    TRY(constant_input(importer, position, &given));
    if (shape_size(&given->shape) != 1)
        return REFUSE(importer, "input %d must be one number", position + 1);
    *number = given->numbers[0];
    return PLANTED_OK;
}

/* The caller's check of the shape refuses a count that is capped here. */
static int64_t as_count(double number) {
    return (int64_t)fmin(fmax(number, 0), 2.0 * TENSOR_MAX);
}

static planted_status import_range(Importer *importer, Value *out) {
    double start = 0, limit = 0, step = 0;
    TRY(number_input(importer, 0, &start));
    TRY(number_input(importer, 1, &limit));
    TRY(number_input(importer, 2, &step));
    const int64_t count = as_count(ceil((limit - start) / step));
    TRY(new_constant(importer, (Shape){1, {count}}, input(importer, 0)->integral, out));
    for (int64_t i = 0; i < count; i++)
        out->numbers[i] = start + (double)i * step;
    return PLANTED_OK;
}

static planted_status import_one_hot(Importer *importer, Value *out) {
    const Value *labels = NULL, *values = NULL;
    double depth = 0;
    int axis = 0;
    TRY(constant_input(importer, 0, &labels));
    TRY(number_input(importer, 1, &depth));
    TRY(constant_input(importer, 2, &values));
    if (labels->shape.axes == AXES_MAX || shape_size(&values->shape) != 2)
        return REFUSE(importer, "it needs two values, and labels of under %d axes", AXES_MAX);
    Shape shape = {.axes = labels->shape.axes + 1};
    TRY(resolve_axis(importer, integer_attribute(importer, "axis", -1), shape.axes, &axis));
    for (int i = 0; i < shape.axes; i++)
        shape.extent[i] = i == axis ? as_count(depth) : labels->shape.extent[i - (i > axis)];
    TRY(new_constant(importer, shape, values->integral, out));
    const Blocks b = blocks_around(&shape, axis, axis + 1);
    for (int64_t i = 0; i < b.outer * b.count * b.inner; i++) {
        const double label = trunc(labels->numbers[i / b.inner / b.count * b.inner + i % b.inner]);
        out->numbers[i] = values->numbers[label + (label < 0 ? (double)b.count : 0) ==
                                          (double)(i / b.inner % b.count)];
    }
    return PLANTED_OK;
}

const OnnxOperator onnx_constants[] = {
    {"Constant", 0, 0, import_constant},
    {"Floor", 1, 0, import_floor},
    {"Ceil", 1, 0, import_ceil},
    {"Cast", 1, 0, import_cast},
    {"CastLike", 2, 0, import_cast},
    {"Shape", 1, 0, import_shape},
    {"Size", 1, 0, import_size},
    {"ConstantOfShape", 1, 0, import_constant_of_shape},
    {"Range", 3, 0, import_range},
    {"OneHot", 3, 0, import_one_hot},
    {0},
};
