/* Convolutions, plain and transposed. */
#include "formats/onnx/arithmetic.h"
#include "formats/onnx/geometry.h"

static planted_status plan_convolution(Importer *importer, const Shape *in, const Shape *filter,
                                       Convolution *c, Shape *out) {
    Geometry geometry = {.axes = in->axes - 2};
    if (geometry.axes < 1 || geometry.axes > 2 || filter->axes != in->axes)
        return REFUSE(importer, "only 1-D and 2-D convolutions are supported");
    TRY(read_geometry(importer, &geometry));
    c->transposed = importer->variant;
    c->groups = integer_attribute(importer, "group", 1);
    c->feature_channels = filter->extent[0];
    c->image_channels = filter->extent[1] * c->groups;
    if (c->groups < 1 || c->feature_channels % c->groups != 0 ||
        in->extent[1] != (c->transposed ? c->feature_channels : c->image_channels))
        return REFUSE(importer, "its weights do not match its input's channels");
    *out =
        (Shape){in->axes, {in->extent[0], c->transposed ? c->image_channels : c->feature_channels}};
    c->axes[0] = (ConvolutionAxis){1, 1, 1, 1, 1, 0};
    for (int i = 0; i < geometry.axes; i++) {
        ConvolutionAxis *axis = &c->axes[2 - geometry.axes + i];
        TRY(plan_axis(importer, &geometry, i, c->transposed, in->extent[2 + i],
                      filter->extent[2 + i], axis));
        out->extent[2 + i] = c->transposed ? axis->image : axis->features;
    }
    TRY(reserve(importer, ACTIVATIONS, out));
    /* Its workspace counts against the limits too. The cap only keeps the conversion defined. */
    return reserve(importer, ACTIVATIONS,
                   &(Shape){1, {(int64_t)fmin(convolution_planes(c), 0x1p50)}});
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
    const Value *filter = NULL;
    Value in;
    TRY(constant_input(importer, 1, &filter));
    TRY(as_node(importer, input(importer, 0), &in));
    if (shape_size(&filter->shape) == 0) return REFUSE(importer, "it has no weights");
    TRY(reserve(importer, CONSTANTS, &filter->shape));
    Convolution *convolution = NEW(importer->kept, Convolution, 1);
    float *weights = NEW(importer->kept, float, shape_size(&filter->shape));
    TRY(arena_check(importer->kept, importer->error));
    narrow(weights, filter->numbers, shape_size(&filter->shape));
    Shape shape;
    TRY(plan_convolution(importer, &in.shape, &filter->shape, convolution, &shape));
    Node node = {NODE_DENSE, in.node, .weights = weights,
                 .blocks = blocks_around(&shape, 1, shape.axes)};
    if (!is_dense(convolution)) {
        TRY(convolution_prepare(convolution, weights, importer->kept, importer->error));
        node = (Node){NODE_CONVOLUTION, in.node, .weights = weights, .convolution = convolution,
                      .blocks = blocks_around(&shape, 1, 2)};
    }
    TRY(new_node(importer, shape, node, out));
    if (!input(importer, 2)) return PLANTED_OK;
    Value bias;
    TRY(per_channel(importer, 2, &shape, &bias));
    return add_bias(importer, &bias, out);
}

/* A convolution's variant says whether it is transposed. */
const OnnxOperator onnx_convolutions[] = {
    {"Conv", 2, false, import_convolution},
    {"ConvTranspose", 2, true, import_convolution},
    {0},
};
