/* Average and max pooling, one axis at a time. */
#include "formats/onnx/arithmetic.h"
#include "formats/onnx/gather.h"
#include "formats/onnx/geometry.h"
#include "formats/onnx/reductions.h"

/* Lists a window's pixels, and returns how many of its taps lie from `low` up to `high`. A tap on
 * the padding is a zero in an average, and repeats a pixel of the window in a max. */
static int64_t list_window(const ConvolutionAxis *axis, int64_t window, bool is_max, int64_t low,
                           int64_t high, int64_t *picks) {
    int64_t counted = 0, inside = -1;
    for (int64_t tap = 0; tap < axis->taps; tap++) {
        const int64_t at = window * axis->stride - axis->padding + tap * axis->dilation;
        picks[tap] = at < 0 || at >= axis->image ? -1 : at;
        inside = larger(inside, picks[tap]);
        counted += at >= low && at < high;
    }
    for (int64_t tap = 0; is_max && tap < axis->taps; tap++)
        if (picks[tap] < 0) picks[tap] = inside;
    return counted;
}

static planted_status pool_axis(Importer *importer, const Geometry *g, int i, int64_t taps,
                                Value *value) {
    const bool is_max = importer->variant;
    ConvolutionAxis axis;
    Value counts;
    int64_t *picks = NULL;
    TRY(plan_axis(importer, g, i, false, value->shape.extent[2 + i], taps, &axis));
    Shape shape = value->shape, along = with_axes(&(Shape){0}, shape.axes);
    shape.extent[2 + i] = along.extent[2 + i] = axis.features;
    TRY(new_constant(importer, along, false, &counts));
    TRY(new_picks(importer, axis.features * taps, &picks));
    const bool counts_padding = integer_attribute(importer, "count_include_pad", 0) != 0,
               is_same = g->auto_pad == SAME_UPPER || g->auto_pad == SAME_LOWER;
    const int64_t low = counts_padding ? -axis.padding : 0,
                  high = !counts_padding ? axis.image
                         : is_same       ? INT64_MAX
                                         : axis.image + g->pads.at[g->axes + i];
    for (int64_t window = 0; window < axis.features; window++)
        counts.numbers[window] =
            (double)list_window(&axis, window, is_max, low, high, picks + window * taps);
    TRY(select_along(importer, value, 2 + i, picks, axis.features * taps, value));
    const Blocks blocks = blocks_around(&shape, 3 + i, 3 + i);
    value->shape = (Shape){3, {blocks.outer, taps, blocks.inner}};
    TRY(reduce(importer, is_max ? REDUCE_MAX : REDUCE_SUM, *value, (bool[AXES_MAX]){false, true},
               value));
    value->shape = shape;
    return is_max ? PLANTED_OK : binary(importer, '/', value, &counts, value);
}

/* Its variant says whether it takes the max. */
static planted_status import_pool(Importer *importer, Value *out) {
    Integers kernel;
    *out = *input(importer, 0);
    Geometry geometry = {.axes = out->shape.axes - 2};
    TRY(integer_list(importer, "kernel_shape", ATTRIBUTE_ONLY, &kernel));
    if (geometry.axes < 1 || kernel.count != geometry.axes)
        return REFUSE(importer, "its kernel does not match its input's axes");
    TRY(read_geometry(importer, &geometry));
    for (int i = 0; i < geometry.axes; i++)
        TRY(pool_axis(importer, &geometry, i, kernel.at[i], out));
    return PLANTED_OK;
}

const OnnxOperator onnx_pools[] = {
    {"AveragePool", 1, false, import_pool},
    {"MaxPool", 1, true, import_pool},
    {0},
};
