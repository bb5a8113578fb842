#include "formats/onnx/gather.h"

/* The output at (i, j, ...) is the input at offset i * strides[0] + j * strides[1] + ..., except
 * that the index along `picked_axis` first goes through `picks`. */
typedef struct {
    Shape shape;
    int64_t strides[AXES_MAX];
    const int64_t *picks;
    int picked_axis;
} Selection;

/* Gives the source of the output at `place`, or -1 for a zero, and steps `place` on. */
static int64_t next_source(const Selection *selection, int64_t *place) {
    int64_t source = 0;
    bool is_zero = false, carry = true;
    for (int axis = selection->shape.axes - 1; axis >= 0; axis--) {
        int64_t index = place[axis];
        if (selection->picks && axis == selection->picked_axis) index = selection->picks[index];
        is_zero |= index < 0;
        source += index * selection->strides[axis];
        if (carry) carry = ++place[axis] == selection->shape.extent[axis];
        if (carry) place[axis] = 0;
    }
    return is_zero ? -1 : source;
}

static planted_status gather(Importer *importer, Value value, const Selection *selection,
                             Value *out) {
    TRY(reserve(importer, LOOKUPS, &selection->shape));
    const int64_t size = shape_size(&selection->shape);
    int64_t place[AXES_MAX] = {0};
    if (value.numbers) {
        TRY(new_constant(importer, selection->shape, value.integral, out));
        for (int64_t i = 0; i < size; i++) {
            int64_t source = next_source(selection, place);
            if (source >= 0) out->numbers[i] = value.numbers[source];
        }
        return PLANTED_OK;
    }
    int32_t *sources = NEW(importer->kept, int32_t, size);
    float *weights = NEW(importer->kept, float, size);
    TRY(arena_check(importer->kept, importer->error));
    for (int64_t i = 0; i < size; i++) {
        int64_t source = next_source(selection, place);
        sources[i] = (int32_t)larger(0, source);
        weights[i] = (float)(source >= 0);
    }
    return new_node(
        importer, selection->shape,
        (Node){NODE_RESAMPLE, value.node, .weights = weights, .sources = sources, .taps = 1}, out);
}

planted_status common_shape(const Importer *importer, const Shape *a, const Shape *b, Shape *out) {
    *out = (Shape){.axes = a->axes > b->axes ? a->axes : b->axes};
    for (int back = 1; back <= out->axes; back++) {
        int64_t left = back <= a->axes ? a->extent[a->axes - back] : 1,
                right = back <= b->axes ? b->extent[b->axes - back] : 1;
        if (left != right && left != 1 && right != 1)
            return REFUSE(importer, "shapes %s and %s do not match", shape_text(a).text,
                          shape_text(b).text);
        out->extent[out->axes - back] = left == 1 ? right : left;
    }
    return PLANTED_OK;
}

planted_status repeat(Importer *importer, const Value *value, Blocks blocks, const Shape *shape,
                      Value *out) {
    const Value given = *value;
    if (!given.numbers) {
        TRY(new_node(importer, *shape, (Node){NODE_REPEAT, given.node, .blocks = blocks}, out));
        out->integral = given.integral;
        return PLANTED_OK;
    }
    TRY(new_constant(importer, *shape, given.integral, out));
    for (int64_t run = 0; blocks.inner > 0 && run < blocks.outer * blocks.count; run++)
        COPY(out->numbers + run * blocks.inner, given.numbers + run / blocks.count * blocks.inner,
             blocks.inner);
    return PLANTED_OK;
}

Shape with_axes(const Shape *shape, int axes) {
    Shape longer = {.axes = axes};
    for (int axis = 0; axis < axes; axis++)
        longer.extent[axis] =
            axis < axes - shape->axes ? 1 : shape->extent[axis - axes + shape->axes];
    return longer;
}

planted_status broadcast(Importer *importer, const Value *value, const Shape *shape, Value *out) {
    const Shape wanted = *shape;
    *out = *value;
    out->shape = with_axes(&out->shape, wanted.axes);
    /* Each run of neighbouring axes is repeated in one step. */
    for (int end = wanted.axes; end > 0; end--) {
        Shape grown = out->shape;
        int first = end;
        for (; first > 0 && grown.extent[first - 1] == 1; first--)
            grown.extent[first - 1] = wanted.extent[first - 1];
        const Blocks blocks = blocks_around(&grown, first, end);
        if (blocks.count != 1) TRY(repeat(importer, out, blocks, &grown, out));
        end = first + (first == end ? 0 : 1);
    }
    return PLANTED_OK;
}

planted_status new_picks(Importer *importer, int64_t count, int64_t **picks) {
    TRY(reserve(importer, CONSTANTS, &(Shape){1, {count}}));
    *picks = NEW(importer->scratch, int64_t, count);
    return *picks ? PLANTED_OK : NO_MEMORY(importer->error);
}

planted_status select_along(Importer *importer, const Value *value, int axis, const int64_t *picks,
                            int64_t count, Value *out) {
    Selection selection = {.shape = value->shape, .picks = picks, .picked_axis = axis};
    for (int i = 0; i < value->shape.axes; i++)
        selection.strides[i] = shape_size_from(&value->shape, i + 1);
    selection.shape.extent[axis] = count;
    return gather(importer, *value, &selection, out);
}

planted_status transpose(Importer *importer, const Value *value, const int64_t *order, Value *out) {
    Selection selection = {.shape = value->shape};
    bool used[AXES_MAX] = {0};
    for (int i = 0, axis = 0; i < value->shape.axes; i++) {
        TRY(resolve_axis(importer, order[i], value->shape.axes, &axis));
        if (used[axis]) return REFUSE(importer, "an axis is listed twice");
        used[axis] = true;
        selection.shape.extent[i] = value->shape.extent[axis];
        selection.strides[i] = shape_size_from(&value->shape, axis + 1);
    }
    return gather(importer, *value, &selection, out);
}
