/* Layers with weights. */
#include "formats/onnx/arithmetic.h"
#include "formats/onnx/gather.h"

/* Input 0 times `factor` times a constant matrix. */
static planted_status dense(Importer *importer, const Value *matrix, bool is_transposed,
                            double factor, Value *out) {
    const Value *in = input(importer, 0);
    if (in->numbers || !matrix->numbers || matrix->shape.axes != 2)
        return REFUSE(importer,
                      "it must multiply a value that depends on the latents by a fixed matrix");
    const int64_t inputs = matrix->shape.extent[is_transposed],
                  outputs = matrix->shape.extent[!is_transposed];
    if (in->shape.axes < 1 || in->shape.extent[in->shape.axes - 1] != inputs ||
        shape_size(&in->shape) != inputs)
        return REFUSE(importer, "its input of shape %s is not one vector of %" PRId64 " numbers",
                      shape_text(&in->shape).text, inputs);
    TRY(reserve(importer, &matrix->shape));
    float *weights = NEW(importer->kept, float, inputs *outputs);
    if (!weights) return NO_MEMORY(importer->error);
    for (int64_t i = 0; i < inputs; i++)
        for (int64_t j = 0; j < outputs; j++)
            weights[i * outputs + j] =
                (float)(factor * matrix->numbers[is_transposed ? j * inputs + i : i * outputs + j]);
    Shape shape = in->shape;
    shape.extent[shape.axes - 1] = outputs;
    return new_node(importer, shape, (Node){NODE_DENSE, in->node, .weights = weights}, out);
}

/* Gives the node just made a constant bias, repeated to its shape. */
static planted_status set_bias(Importer *importer, const Value *bias, const Value *out) {
    Shape shape;
    Value repeated;
    TRY(common_shape(importer, &bias->shape, &out->shape, &shape));
    const int64_t size = shape_size(&out->shape);
    if (shape_size(&shape) != size) return REFUSE(importer, "its bias is larger than its output");
    TRY(broadcast(importer, bias, &shape, &repeated));
    float *numbers = NEW(importer->kept, float, size);
    if (!numbers) return NO_MEMORY(importer->error);
    narrow(numbers, repeated.numbers, size);
    importer->network->nodes[out->node].bias = numbers;
    return PLANTED_OK;
}

static planted_status import_matmul(Importer *importer, Value *out) {
    return dense(importer, input(importer, 1), false, 1, out);
}

static planted_status import_gemm(Importer *importer, Value *out) {
    if (integer_attribute(importer, "transA", 0))
        return REFUSE(importer, "transA would mix the rows of a batch");
    TRY(dense(importer, input(importer, 1), integer_attribute(importer, "transB", 0) != 0,
              real_attribute(importer, "alpha", 1), out));
    if (!input(importer, 2)) return PLANTED_OK;
    Value bias;
    TRY(binary(importer, '*', input(importer, 2),
               &(Value){.numbers = &(double){real_attribute(importer, "beta", 1)}}, &bias));
    return bias.numbers ? set_bias(importer, &bias, out) : binary(importer, '+', out, &bias, out);
}

/* Input `position` as one constant for each channel, shaped to broadcast over `shape`. */
static planted_status per_channel(const Importer *importer, int position, const Shape *shape,
                                  Value *out) {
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

static planted_status import_batch_norm(Importer *importer, Value *out) {
    const Value *in = input(importer, 0);
    if (integer_attribute(importer, "training_mode", 0) || importer->node->n_outputs > 1)
        return REFUSE(importer, "it is in training mode; call eval() before exporting");
    Value gain, bias, mean, variance, scale, shift;
    TRY(per_channel(importer, 1, &in->shape, &gain));
    TRY(per_channel(importer, 2, &in->shape, &bias));
    TRY(per_channel(importer, 3, &in->shape, &mean));
    TRY(per_channel(importer, 4, &in->shape, &variance));
    TRY(new_constant(importer, gain.shape, false, &scale));
    TRY(new_constant(importer, gain.shape, false, &shift));
    for (int64_t c = 0; c < in->shape.extent[1]; c++) {
        scale.numbers[c] =
            gain.numbers[c] / sqrt(variance.numbers[c] + real_attribute(importer, "epsilon", 1e-5));
        shift.numbers[c] = bias.numbers[c] - scale.numbers[c] * mean.numbers[c];
    }
    TRY(binary(importer, '*', in, &scale, out));
    return out->numbers ? binary(importer, '+', out, &shift, out) : set_bias(importer, &shift, out);
}

#define AUTO_PADS(X) \
    X(NOT_SET, "NOTSET") X(VALID, "VALID") X(SAME_UPPER, "SAME_UPPER") X(SAME_LOWER, "SAME_LOWER")
typedef enum { AUTO_PADS(AS_CONSTANT) } AutoPad;

/* A convolution's attributes. */
typedef struct {
    Integers strides, dilations, pads, output_padding, output_shape;
    AutoPad auto_pad;
    int axes;
} Geometry;

static planted_status read_geometry(const Importer *importer, Geometry *g) {
    TRY(integer_list(importer, "strides", ATTRIBUTE_ONLY, &g->strides));
    TRY(integer_list(importer, "dilations", ATTRIBUTE_ONLY, &g->dilations));
    TRY(integer_list(importer, "pads", ATTRIBUTE_ONLY, &g->pads));
    TRY(integer_list(importer, "output_padding", ATTRIBUTE_ONLY, &g->output_padding));
    TRY(integer_list(importer, "output_shape", ATTRIBUTE_ONLY, &g->output_shape));
    const int auto_pad =
        choice_value(CHOICES(AUTO_PADS), text_attribute(importer, "auto_pad", "NOTSET"));
    if (auto_pad < 0) return REFUSE(importer, "its auto_pad is unknown");
    g->auto_pad = (AutoPad)auto_pad;
    return PLANTED_OK;
}

static planted_status plan_axis(const Importer *importer, const Geometry *g, int i, bool transposed,
                                int64_t extent, int64_t taps, ConvolutionAxis *axis) {
    const int64_t stride = g->strides.count ? g->strides.at[i] : 1,
                  dilation = g->dilations.count ? g->dilations.at[i] : 1;
    if (stride < 1 || dilation < 1 || taps < 1)
        return REFUSE(importer, "its strides, dilations and kernel must be positive");
    const int64_t receptive_field = (taps - 1) * dilation + 1;
    const bool upper = g->auto_pad == SAME_UPPER, same = upper || g->auto_pad == SAME_LOWER;
    const bool sized = transposed && g->output_shape.count >= g->axes;
    int64_t before = g->pads.at[i], total = before + g->pads.at[g->axes + i], result = 0;
    if (transposed) {
        int64_t full = stride * (extent - 1) + receptive_field + g->output_padding.at[i];
        result = sized  ? g->output_shape.at[g->output_shape.count - g->axes + i]
                 : same ? extent * stride
                        : full - total;
        total = larger(0, full - result);
    } else {
        if (same)
            total = larger(0, (divide_up(extent, stride) - 1) * stride + receptive_field - extent);
        result =
            extent + total < receptive_field ? 0 : (extent + total - receptive_field) / stride + 1;
    }
    if (same || sized) before = upper ? total / 2 : total - total / 2;
    if (result < 1) return REFUSE(importer, "its output is empty");
    *axis = (ConvolutionAxis){
        transposed ? result : extent, transposed ? extent : result, taps, stride, dilation, before};
    return PLANTED_OK;
}

static planted_status plan_convolution(Importer *importer, const Shape *in, const Shape *filter,
                                       Convolution *c, Shape *out) {
    Geometry geometry = {.axes = in->axes - 2};
    if (geometry.axes < 1 || geometry.axes > 2 || filter->axes != in->axes || in->extent[0] != 1)
        return REFUSE(importer, "only 1-D and 2-D convolutions are supported");
    TRY(read_geometry(importer, &geometry));
    c->transposed = importer->variant;
    c->groups = integer_attribute(importer, "group", 1);
    c->feature_channels = filter->extent[0];
    c->image_channels = filter->extent[1] * c->groups;
    if (c->groups < 1 || c->feature_channels % c->groups != 0 ||
        in->extent[1] != (c->transposed ? c->feature_channels : c->image_channels))
        return REFUSE(importer, "its weights do not match its input's channels");
    *out = (Shape){in->axes, {1, c->transposed ? c->image_channels : c->feature_channels}};
    c->axes[0] = (ConvolutionAxis){1, 1, 1, 1, 1, 0};
    for (int i = 0; i < geometry.axes; i++) {
        ConvolutionAxis *axis = &c->axes[2 - geometry.axes + i];
        TRY(plan_axis(importer, &geometry, i, c->transposed, in->extent[2 + i],
                      filter->extent[2 + i], axis));
        out->extent[2 + i] = c->transposed ? axis->image : axis->features;
    }
    TRY(reserve(importer, out));
    /* Its workspace counts against the limits too. The cap only keeps the conversion defined. */
    return reserve(importer, &(Shape){1, {(int64_t)fmin(convolution_planes(c), 0x1p50)}});
}

/* A transposed convolution of a 1 x 1 input, as in a DCGAN's first layer, is a dense layer. */
static bool is_dense(const Convolution *c) {
    bool dense = c->transposed && c->groups == 1;
    for (const ConvolutionAxis *axis = c->axes; axis < c->axes + 2; axis++)
        dense &= axis->features == 1 && axis->image == axis->taps && axis->dilation == 1 &&
                 axis->padding == 0;
    return dense;
}

static planted_status import_convolution(Importer *importer, Value *out) {
    const Value *in = input(importer, 0), *filter = NULL;
    TRY(constant_input(importer, 1, &filter));
    if (in->numbers) return REFUSE(importer, "convolving a constant is not supported");
    if (shape_size(&filter->shape) == 0) return REFUSE(importer, "it has no weights");
    TRY(reserve(importer, &filter->shape));
    Convolution *convolution = NEW(importer->kept, Convolution, 1);
    float *weights = NEW(importer->kept, float, shape_size(&filter->shape));
    TRY(arena_check(importer->kept, importer->error));
    narrow(weights, filter->numbers, shape_size(&filter->shape));
    Shape shape;
    TRY(plan_convolution(importer, &in->shape, &filter->shape, convolution, &shape));
    Node node = {NODE_DENSE, in->node, .weights = weights};
    if (!is_dense(convolution)) {
        TRY(convolution_prepare(convolution, weights, importer->kept, importer->error));
        node = (Node){NODE_CONVOLUTION, in->node, .weights = weights, .convolution = convolution};
    }
    TRY(new_node(importer, shape, node, out));
    if (!input(importer, 2)) return PLANTED_OK;
    Value bias;
    TRY(per_channel(importer, 2, &shape, &bias));
    return set_bias(importer, &bias, out);
}

/* A convolution's variant says whether it is transposed. */
const OnnxOperator onnx_layers[] = {
    {"Gemm", 2, 0, import_gemm},
    {"MatMul", 2, 0, import_matmul},
    {"BatchNormalization", 5, 0, import_batch_norm},
    {"Conv", 2, false, import_convolution},
    {"ConvTranspose", 2, true, import_convolution},
    {0},
};
