#include "formats/onnx/reductions.h"

#include "formats/onnx/arithmetic.h"

/* One of a sum, a largest and a product, over the axes from `first` up to `end`. */
static planted_status reduce_run(Importer *importer, Reduction reduction, int first, int end,
                                 Value *value) {
    const Value in = *value;
    const Blocks b = blocks_around(&in.shape, first, end);
    Shape shape = in.shape;
    for (int axis = first; axis < end; axis++)
        shape.extent[axis] = 1;
    if (b.count == 1) return PLANTED_OK;
    if (!in.numbers && reduction == REDUCE_PRODUCT)
        return REFUSE(importer, "its input must not depend on the latents");
    if (!in.numbers)
        return new_node(
            importer, shape,
            (Node){reduction == REDUCE_SUM ? NODE_SUM : NODE_LARGEST, in.node, .blocks = b}, value);
    TRY(reserve(importer, ACTIVATIONS, &in.shape));
    TRY(new_constant(importer, shape, in.integral, value));
    for (int64_t i = 0; i < b.outer * b.inner; i++) {
        double all = reduction == REDUCE_MAX ? -INFINITY : (double)(reduction == REDUCE_PRODUCT);
        for (int64_t k = 0; k < b.count; k++) {
            const double x = in.numbers[(i / b.inner * b.count + k) * b.inner + i % b.inner];
            all = reduction == REDUCE_SUM   ? all + x
                  : reduction == REDUCE_MAX ? fmax(all, x)
                                            : all * x;
        }
        value->numbers[i] = all;
    }
    return PLANTED_OK;
}

static planted_status reduce_plainly(Importer *importer, Reduction reduction, Value value,
                                     const bool *marked, Value *out) {
    *out = value;
    for (int first = 0, end = 0; first < value.shape.axes; first = ++end) {
        while (end < value.shape.axes && marked[end])
            end++;
        TRY(reduce_run(importer, reduction, first, end, out));
    }
    return PLANTED_OK;
}

/* exp(value - largest), which cannot overflow. */
static planted_status shifted_exp(Importer *importer, Value value, const bool *marked,
                                  Value *largest, Value *out) {
    TRY(reduce_plainly(importer, REDUCE_MAX, value, marked, largest));
    TRY(binary(importer, '-', &value, largest, out));
    return apply(importer, (Function){.kind = FUNCTION_EXP}, out, out);
}

planted_status softmax(Importer *importer, Value value, const bool *marked, Value *out) {
    Value largest, sum;
    TRY(shifted_exp(importer, value, marked, &largest, out));
    TRY(reduce_plainly(importer, REDUCE_SUM, *out, marked, &sum));
    return binary(importer, '/', out, &sum, out);
}

planted_status reduce(Importer *importer, Reduction reduction, Value value, const bool *marked,
                      Value *out) {
    Value largest;
    switch (reduction) {
    case REDUCE_MEAN:
        TRY(reduce_plainly(importer, REDUCE_SUM, value, marked, out));
        return with_number(importer, '/', out,
                           (double)shape_size(&value.shape) / (double)shape_size(&out->shape), out);
    case REDUCE_MIN:
        TRY(with_number(importer, '*', &value, -1, out));
        TRY(reduce_plainly(importer, REDUCE_MAX, *out, marked, out));
        TRY(with_number(importer, '*', out, -1, out));
        out->integral = value.integral;
        return PLANTED_OK;
    case REDUCE_SQUARES:
        TRY(with_number(importer, '^', &value, 2, out));
        return reduce_plainly(importer, REDUCE_SUM, *out, marked, out);
    case REDUCE_L1:
        TRY(apply(importer, (Function){.kind = FUNCTION_ABS}, &value, out));
        return reduce_plainly(importer, REDUCE_SUM, *out, marked, out);
    case REDUCE_L2:
        TRY(reduce(importer, REDUCE_SQUARES, value, marked, out));
        return apply(importer, (Function){.kind = FUNCTION_SQRT}, out, out);
    case REDUCE_LOG_SUM:
        TRY(reduce_plainly(importer, REDUCE_SUM, value, marked, out));
        return apply(importer, (Function){.kind = FUNCTION_LOG}, out, out);
    case REDUCE_LOG_SUM_EXP:
        TRY(shifted_exp(importer, value, marked, &largest, out));
        TRY(reduce(importer, REDUCE_LOG_SUM, *out, marked, out));
        return binary(importer, '+', out, &largest, out);
    default: return reduce_plainly(importer, reduction, value, marked, out);
    }
}

static planted_status import_reduction(Importer *importer, Value *out) {
    const Value *in = input(importer, 0);
    bool marked[AXES_MAX] = {0};
    Integers axes;
    TRY(integer_list(importer, "axes", 1, &axes));
    TRY(mark_axes(importer, &axes, in->shape.axes, marked));
    if (axes.count == 0 && !integer_attribute(importer, "noop_with_empty_axes", 0))
        memset(marked, true, sizeof marked);
    TRY(reduce(importer, (Reduction)importer->variant, *in, marked, out));
    if (integer_attribute(importer, "keepdims", 1)) return PLANTED_OK;
    out->shape.axes = 0;
    for (int axis = 0; axis < in->shape.axes; axis++)
        if (!marked[axis]) out->shape.extent[out->shape.axes++] = in->shape.extent[axis];
    return PLANTED_OK;
}

static planted_status import_global_pool(Importer *importer, Value *out) {
    bool marked[AXES_MAX] = {0};
    memset(marked + 2, true, AXES_MAX - 2);
    return reduce(importer, (Reduction)importer->variant, *input(importer, 0), marked, out);
}

/* Before this opset, a Softmax runs over all the axes from its own on. */
enum { OPSET_OF_ONE_AXIS = 13 };

/* Its variant says whether it gives the logarithm. */
static planted_status import_softmax(Importer *importer, Value *out) {
    const Value *in = input(importer, 0);
    const bool is_early = importer->opset < OPSET_OF_ONE_AXIS;
    bool marked[AXES_MAX] = {0};
    int axis = 0;
    TRY(resolve_axis(importer, integer_attribute(importer, "axis", is_early ? 1 : -1),
                     in->shape.axes, &axis));
    memset(marked + axis, true, (size_t)(is_early ? AXES_MAX - axis : 1));
    if (!importer->variant) return softmax(importer, *in, marked, out);
    /* Shifting first keeps the digits that large inputs would lose. */
    Value shifted;
    TRY(reduce(importer, REDUCE_MAX, *in, marked, out));
    TRY(binary(importer, '-', in, out, &shifted));
    TRY(reduce(importer, REDUCE_LOG_SUM_EXP, shifted, marked, out));
    return binary(importer, '-', &shifted, out, out);
}

const OnnxOperator onnx_reductions[] = {
    {"ReduceSum", 1, REDUCE_SUM, import_reduction},
    {"ReduceMean", 1, REDUCE_MEAN, import_reduction},
    {"ReduceMax", 1, REDUCE_MAX, import_reduction},
    {"ReduceMin", 1, REDUCE_MIN, import_reduction},
    {"ReduceProd", 1, REDUCE_PRODUCT, import_reduction},
    {"ReduceSumSquare", 1, REDUCE_SQUARES, import_reduction},
    {"ReduceL1", 1, REDUCE_L1, import_reduction},
    {"ReduceL2", 1, REDUCE_L2, import_reduction},
    {"ReduceLogSum", 1, REDUCE_LOG_SUM, import_reduction},
    {"ReduceLogSumExp", 1, REDUCE_LOG_SUM_EXP, import_reduction},
    {"GlobalAveragePool", 1, REDUCE_MEAN, import_global_pool},
    {"GlobalMaxPool", 1, REDUCE_MAX, import_global_pool},
    {"Softmax", 1, false, import_softmax},
    {"LogSoftmax", 1, true, import_softmax},
    {0},
};
