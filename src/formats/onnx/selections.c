/* Operators that move numbers without changing them. */
#include "formats/onnx/arithmetic.h"
#include "formats/onnx/gather.h"

static planted_status import_transpose(Importer *importer, Value *out) {
    const Value *in = input(importer, 0);
    Integers order;
    TRY(integer_list(importer, "perm", ATTRIBUTE_ONLY, &order));
    for (int i = 0; order.count == 0 && i < in->shape.axes; i++)
        order.at[i] = in->shape.axes - 1 - i;
    return transpose(importer, in, order.at, out);
}

static planted_status import_gather(Importer *importer, Value *out) {
    const Value *in = input(importer, 0), *indices = NULL;
    int64_t *picks = NULL;
    int axis = 0;
    TRY(constant_input(importer, 1, &indices));
    TRY(resolve_axis(importer, integer_attribute(importer, "axis", 0), in->shape.axes, &axis));
    const int added = indices->shape.axes - 1;
    if (in->shape.axes + added > AXES_MAX)
        return REFUSE(importer, "a tensor has more than %d axes", AXES_MAX);
    const int64_t count = shape_size(&indices->shape), extent = in->shape.extent[axis];
    TRY(new_picks(importer, count, &picks));
    for (int64_t i = 0; i < count; i++) {
        double index = indices->numbers[i] + (indices->numbers[i] < 0 ? (double)extent : 0);
        if (!(index >= 0 && index < (double)extent))
            return REFUSE(importer, "an index is out of range");
        picks[i] = (int64_t)index;
    }
    TRY(select_along(importer, in, axis, picks, count, out));
    out->shape.axes += added;
    COPY(out->shape.extent + axis, indices->shape.extent, indices->shape.axes);
    COPY(out->shape.extent + axis + 1 + added, in->shape.extent + axis + 1,
         in->shape.axes - axis - 1);
    return PLANTED_OK;
}

static planted_status import_slice(Importer *importer, Value *out) {
    Integers starts, ends, axes, steps;
    TRY(integer_list(importer, "starts", 1, &starts));
    TRY(integer_list(importer, "ends", 2, &ends));
    TRY(integer_list(importer, "axes", 3, &axes));
    TRY(integer_list(importer, "steps", 4, &steps));
    *out = *input(importer, 0);
    for (int i = 0, axis = 0; i < starts.count; i++) {
        TRY(resolve_axis(importer, axes.count ? axes.at[i] : i, out->shape.axes, &axis));
        const int64_t extent = out->shape.extent[axis], step = steps.count ? steps.at[i] : 1,
                      backwards = step < 0;
        if (step == 0) return REFUSE(importer, "a step is zero");
        int64_t start =
            smaller(larger(starts.at[i] + (starts.at[i] < 0 ? extent : 0), 0), extent - backwards);
        int64_t end = smaller(larger(ends.at[i] + (ends.at[i] < 0 ? extent : 0), -backwards),
                              extent - backwards);
        int64_t count = larger(0, backwards ? divide_up(start - end, -step)
                                            : divide_up(end - start, step)),
                *picks = NULL;
        TRY(new_picks(importer, count, &picks));
        for (int64_t j = 0; j < count; j++)
            picks[j] = start + j * step;
        TRY(select_along(importer, out, axis, picks, count, out));
    }
    return PLANTED_OK;
}

#define PADDINGS(X) \
    X(PAD_ZEROS, "constant") X(PAD_REFLECT, "reflect") X(PAD_EDGE, "edge") X(PAD_WRAP, "wrap")
typedef enum { PADDINGS(AS_CONSTANT) } Padding;

static planted_status pad_axis(Importer *importer, int axis, int64_t before, int64_t after,
                               Padding padding, Value *value) {
    /* A negative pad crops. Cropping comes first, and a positive pad extends what is left. */
    const int64_t count = before + value->shape.extent[axis] + after, cropped = larger(0, -before);
    const int64_t extent = larger(0, value->shape.extent[axis] - cropped + smaller(0, after));
    int64_t *picks = NULL;
    if (before == 0 && after == 0) return PLANTED_OK;
    TRY(new_picks(importer, count, &picks));
    for (int64_t i = 0; i < count; i++) {
        int64_t at = i - larger(0, before),
                period = larger(1, padding == PAD_WRAP ? extent : 2 * extent - 2);
        int64_t phase = (at % period + period) % period;
        if (padding == PAD_ZEROS || extent == 0)
            picks[i] = at >= 0 && at < extent ? at : -1;
        else if (padding == PAD_EDGE)
            picks[i] = smaller(larger(at, 0), extent - 1);
        else
            picks[i] = phase < extent ? phase : period - phase;
        if (picks[i] >= 0) picks[i] += cropped;
    }
    return select_along(importer, value, axis, picks, count, value);
}

static planted_status import_pad(Importer *importer, Value *out) {
    Integers pads, axes;
    const Value *fill = NULL;
    TRY(integer_list(importer, "pads", 1, &pads));
    TRY(constant_input(importer, 2, &fill));
    TRY(integer_list(importer, "axes", 3, &axes));
    int padding = choice_value(CHOICES(PADDINGS), text_attribute(importer, "mode", "constant"));
    if (padding < 0) return REFUSE(importer, "its mode is unknown");
    double level = fill && shape_size(&fill->shape) > 0 ? fill->numbers[0]
                                                        : real_attribute(importer, "value", 0);
    if (padding != PAD_ZEROS) level = 0;
    *out = *input(importer, 0);
    /* Padding ones in the same way marks where the level goes. */
    Value inside = {.numbers = &(double){1}};
    if (level != 0) TRY(broadcast(importer, &inside, &out->shape, &inside));
    for (int i = 0, axis = 0, half = pads.count / 2; i < half; i++) {
        TRY(resolve_axis(importer, axes.count ? axes.at[i] : i, out->shape.axes, &axis));
        TRY(pad_axis(importer, axis, pads.at[i], pads.at[half + i], (Padding)padding, out));
        if (level != 0)
            TRY(pad_axis(importer, axis, pads.at[i], pads.at[half + i], PAD_ZEROS, &inside));
    }
    return level == 0 ? PLANTED_OK
                      : choose_between(importer, inside, *out, (Value){.numbers = &level}, out);
}

/* The sum of the parts, each padded with zeros to the full length. */
static planted_status import_concat(Importer *importer, Value *out) {
    const int axes = input(importer, 0)->shape.axes;
    int64_t total = 0, before = 0;
    int axis = 0;
    TRY(resolve_axis(importer, integer_attribute(importer, "axis", 0), axes, &axis));
    for (int i = 0; i < importer->input_count; i++) {
        if (!input(importer, i) || input(importer, i)->shape.axes != axes)
            return REFUSE(importer, "its inputs differ in rank");
        total += input(importer, i)->shape.extent[axis];
    }
    for (int i = 0; i < importer->input_count; i++) {
        Value part = *input(importer, i);
        int64_t length = part.shape.extent[axis];
        TRY(pad_axis(importer, axis, before, total - before - length, PAD_ZEROS, &part));
        if (i == 0)
            *out = part;
        else
            TRY(binary(importer, '+', out, &part, out));
        before += length;
    }
    return PLANTED_OK;
}

/* Without lengths the parts are equal, but for a shorter last one. */
static planted_status import_split(Importer *importer, Value *out) {
    const Value *in = input(importer, 0);
    const int parts = importer->output_count = (int)importer->node->n_outputs;
    Integers lengths;
    int axis = 0;
    TRY(integer_list(importer, "split", 1, &lengths));
    TRY(resolve_axis(importer, integer_attribute(importer, "axis", 0), in->shape.axes, &axis));
    if (lengths.count && lengths.count != parts)
        return REFUSE(importer, "it needs a length for each output");
    const int64_t extent = in->shape.extent[axis];
    for (int64_t part = 0, first = 0, *picks = NULL; part < parts; part++) {
        const int64_t count =
            lengths.count ? lengths.at[part] : smaller(divide_up(extent, parts), extent - first);
        if (count > extent - first) return REFUSE(importer, "its parts are longer than its input");
        TRY(new_picks(importer, count, &picks));
        for (int64_t i = 0; i < count; i++)
            picks[i] = first++;
        TRY(select_along(importer, in, axis, picks, count, &out[part]));
    }
    return PLANTED_OK;
}

static planted_status import_tile(Importer *importer, Value *out) {
    Integers repeats;
    TRY(integer_list(importer, "repeats", 1, &repeats));
    *out = *input(importer, 0);
    if (repeats.count != out->shape.axes) return REFUSE(importer, "it needs a count for each axis");
    for (int axis = repeats.count - 1; axis >= 0; axis--) {
        Blocks blocks = blocks_around(&out->shape, axis, axis);
        Shape shape = out->shape;
        shape.extent[axis] *= blocks.count = repeats.at[axis];
        if (blocks.count != 1) TRY(repeat(importer, out, blocks, &shape, out));
    }
    return PLANTED_OK;
}

static planted_status import_depth_to_space(Importer *importer, Value *out) {
    Value in = *input(importer, 0);
    const int64_t block = integer_attribute(importer, "blocksize", 0),
                  *extent = input(importer, 0)->shape.extent;
    if (in.shape.axes != 4 || block < 1 || extent[1] % (block * block) != 0)
        return REFUSE(importer, "the block does not fit the channels");
    const int64_t channels = extent[1] / (block * block);
    bool depth_first = text_is(text_attribute(importer, "mode", "DCR"), "DCR");
    in.shape = (Shape){6,
                       {extent[0], depth_first ? block : channels, block,
                        depth_first ? channels : block, extent[2], extent[3]}};
    TRY(transpose(importer, &in,
                  depth_first ? (int64_t[]){0, 3, 4, 1, 5, 2} : (int64_t[]){0, 1, 4, 2, 5, 3},
                  out));
    out->shape = (Shape){4, {extent[0], channels, extent[2] * block, extent[3] * block}};
    return PLANTED_OK;
}

const OnnxOperator onnx_selections[] = {
    {"Transpose", 1, 0, import_transpose},
    {"Gather", 2, 0, import_gather},
    {"Slice", 1, 0, import_slice},
    {"Pad", 1, 0, import_pad},
    {"Concat", 1, 0, import_concat},
    {"Split", 1, 0, import_split},
    {"Tile", 2, 0, import_tile},
    {"DepthToSpace", 1, 0, import_depth_to_space},
    {0},
};
