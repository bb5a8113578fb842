/* Normalisation layers. */
#include "formats/onnx/arithmetic.h"
#include "formats/onnx/gather.h"
#include "formats/onnx/reductions.h"

static double epsilon(const Importer *importer) {
    return real_attribute(importer, "epsilon", 1e-5);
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
        scale.numbers[c] = gain.numbers[c] / sqrt(variance.numbers[c] + epsilon(importer));
        shift.numbers[c] = bias.numbers[c] - scale.numbers[c] * mean.numbers[c];
    }
    TRY(binary(importer, '*', in, &scale, out));
    return add_bias(importer, &shift, out);
}

/* Standardises each run of `count` numbers of input 0, and then scales and shifts the result.
 * `shift` may be NULL. */
static planted_status standardise(Importer *importer, int64_t count, const Value *scale,
                                  const Value *shift, Value *out) {
    TRY(as_node(importer, input(importer, 0), out));
    const Blocks blocks = {shape_size(&out->shape) / count, count, 1};
    TRY(new_node(importer, out->shape,
                 (Node){NODE_STANDARDISE, out->node, .function.a = (float)epsilon(importer),
                        .blocks = blocks},
                 out));
    TRY(binary(importer, '*', out, scale, out));
    if (!shift) return PLANTED_OK;
    return scale->numbers ? add_bias(importer, shift, out) : binary(importer, '+', out, shift, out);
}

static planted_status import_instance_norm(Importer *importer, Value *out) {
    const Shape *shape = &input(importer, 0)->shape;
    Value scale, shift;
    TRY(per_channel(importer, 1, shape, &scale));
    TRY(per_channel(importer, 2, shape, &shift));
    return standardise(importer, shape_size_from(shape, 2), &scale, &shift, out);
}

/* Opset 18 has a scale and a shift for each group, and later ones for each channel. */
static planted_status import_group_norm(Importer *importer, Value *out) {
    const Shape *shape = &input(importer, 0)->shape;
    const int64_t groups = integer_attribute(importer, "num_groups", 0);
    if (shape->axes < 2 || groups < 1 || shape->extent[1] % groups != 0)
        return REFUSE(importer, "its groups do not divide its channels");
    Shape scaled = *shape;
    if (shape_size(&input(importer, 1)->shape) == groups) scaled.extent[1] = groups;
    Value affine[2] = {0};
    for (int i = 0; i < 2; i++) {
        TRY(per_channel(importer, i + 1, &scaled, &affine[i]));
        Shape channels = affine[i].shape;
        channels.extent[1] = shape->extent[1];
        if (scaled.extent[1] < shape->extent[1])
            TRY(repeat(importer, &affine[i], (Blocks){groups, shape->extent[1] / groups, 1},
                       &channels, &affine[i]));
    }
    return standardise(importer, shape_size_from(shape, 1) / groups, &affine[0], &affine[1], out);
}

static planted_status own_axis(const Importer *importer, int *axis) {
    return resolve_axis(importer, integer_attribute(importer, "axis", -1),
                        input(importer, 0)->shape.axes, axis);
}

static planted_status import_layer_norm(Importer *importer, Value *out) {
    int axis = 0;
    TRY(own_axis(importer, &axis));
    return standardise(importer, shape_size_from(&input(importer, 0)->shape, axis),
                       input(importer, 1), input(importer, 2), out);
}

static planted_status import_rms_norm(Importer *importer, Value *out) {
    bool marked[AXES_MAX] = {0};
    int axis = 0;
    TRY(own_axis(importer, &axis));
    memset(marked + axis, true, (size_t)(AXES_MAX - axis));
    TRY(with_number(importer, '^', input(importer, 0), 2, out));
    TRY(reduce(importer, REDUCE_MEAN, *out, marked, out));
    TRY(with_number(importer, '+', out, epsilon(importer), out));
    TRY(apply(importer, (Function){.kind = FUNCTION_SQRT}, out, out));
    TRY(binary(importer, '/', input(importer, 0), out, out));
    return binary(importer, '*', out, input(importer, 1), out);
}

static planted_status import_lp_norm(Importer *importer, Value *out) {
    bool marked[AXES_MAX] = {0};
    int axis = 0;
    TRY(own_axis(importer, &axis));
    marked[axis] = true;
    TRY(reduce(importer, integer_attribute(importer, "p", 2) == 1 ? REDUCE_L1 : REDUCE_L2,
               *input(importer, 0), marked, out));
    return binary(importer, '/', input(importer, 0), out, out);
}

const OnnxOperator onnx_normalisations[] = {
    {"BatchNormalization", 5, 0, import_batch_norm},
    {"InstanceNormalization", 3, 0, import_instance_norm},
    {"GroupNormalization", 3, 0, import_group_norm},
    {"LayerNormalization", 2, 0, import_layer_norm},
    {"RMSNormalization", 2, 0, import_rms_norm},
    {"LpNormalization", 1, 0, import_lp_norm},
    {0},
};
