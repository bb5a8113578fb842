#include "formats/onnx/geometry.h"

planted_status read_geometry(const Importer *importer, Geometry *g) {
    TRY(integer_list(importer, "strides", ATTRIBUTE_ONLY, &g->strides));
    TRY(integer_list(importer, "dilations", ATTRIBUTE_ONLY, &g->dilations));
    TRY(integer_list(importer, "pads", ATTRIBUTE_ONLY, &g->pads));
    TRY(integer_list(importer, "output_padding", ATTRIBUTE_ONLY, &g->output_padding));
    TRY(integer_list(importer, "output_shape", ATTRIBUTE_ONLY, &g->output_shape));
    const int auto_pad =
        choice_value(CHOICES(AUTO_PADS), text_attribute(importer, "auto_pad", "NOTSET"));
    if (auto_pad < 0) return REFUSE(importer, "its auto_pad is unknown");
    g->auto_pad = (AutoPad)auto_pad;
    g->rounds_up = integer_attribute(importer, "ceil_mode", 0) != 0;
    return PLANTED_OK;
}

planted_status plan_axis(const Importer *importer, const Geometry *g, int i, bool transposed,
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
        const bool has_rest = (result - 1) * stride + receptive_field < extent + total;
        result += g->rounds_up && has_rest && result * stride < extent + before;
    }
    if (same || sized) before = upper ? total / 2 : total - total / 2;
    if (result < 1) return REFUSE(importer, "its output is empty");
    *axis = (ConvolutionAxis){
        transposed ? result : extent, transposed ? extent : result, taps, stride, dilation, before};
    return PLANTED_OK;
}
