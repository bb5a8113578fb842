/* Nearest and linear Resize, one axis at a time. */
#include "formats/onnx/gather.h"

#include <float.h>

#define INTERPOLATIONS(X) X(NEAREST, "nearest") X(LINEAR, "linear")
typedef enum { INTERPOLATIONS(AS_CONSTANT) } Interpolation;

#define TRANSFORMS(X)                               \
    X(HALF_PIXEL, "half_pixel")                     \
    X(HALF_PIXEL_SYMMETRIC, "half_pixel_symmetric") \
    X(PYTORCH_HALF_PIXEL, "pytorch_half_pixel")     \
    X(ALIGN_CORNERS, "align_corners") X(ASYMMETRIC, "asymmetric")
typedef enum { TRANSFORMS(AS_CONSTANT) } Transform;

#define ROUNDINGS(X)                      \
    X(PREFER_FLOOR, "round_prefer_floor") \
    X(PREFER_CEIL, "round_prefer_ceil") X(FLOOR, "floor") X(CEIL, "ceil")
typedef enum { ROUNDINGS(AS_CONSTANT) } Rounding;

/* From this opset on, Resize has its present inputs and its choice of coordinates. */
enum { OPSET_OF_TRANSFORMS = 11 };

typedef struct {
    bool linear;
    Transform transform;
    Rounding rounding;
    bool shrinks_by_ceiling; /* as runtimes do before the opset that names a rounding */
} Method;

typedef struct {
    int axis;
    int64_t before, after;
    double scale;
} Stretch;

/* Where output number `index` falls among the inputs. */
static double source_position(Transform transform, Stretch s, int64_t index) {
    double x = (double)index, before = (double)s.before, after = (double)s.after,
           position = (x + 0.5) / s.scale - 0.5;
    if (transform == HALF_PIXEL_SYMMETRIC)
        position += before / 2 * (1 - after / (s.scale * before));
    if (transform == PYTORCH_HALF_PIXEL && s.after == 1) position = 0;
    /* PyTorch divides by the output's length after rounding it down, as here. ONNX's reference
     * divides by the length before rounding. */
    if (transform == ALIGN_CORNERS) position = s.after == 1 ? 0 : x * (before - 1) / (after - 1);
    if (transform == ASYMMETRIC) position = x / s.scale;
    return clamp(position, 0, before - 1);
}

/* A scale such as 4/3 is stored in float32, and its error must not decide a tie. */
static int64_t nearest(Method method, Stretch s, int64_t index) {
    const double position = source_position(method.transform, s, index),
                 tolerance = FLT_EPSILON * (position + 1);
    const Rounding rounding = method.shrinks_by_ceiling && s.scale < 1 ? CEIL : method.rounding;
    const double pixel = rounding == PREFER_FLOOR || rounding == CEIL
                             ? ceil(position - (rounding == CEIL ? 0 : 0.5) - tolerance)
                             : floor(position + (rounding == FLOOR ? 0 : 0.5) + tolerance);
    return (int64_t)clamp(pixel, 0, (double)s.before - 1);
}

/* Whether each pixel is just repeated, which needs no table of sources. */
static bool repeats_pixels(Method method, Stretch s) {
    bool repeats = !method.linear && s.after % s.before == 0;
    for (int64_t i = 0; repeats && i < s.after; i++)
        repeats = nearest(method, s, i) == i / (s.after / s.before);
    return repeats;
}

static planted_status stretch_axis(Importer *importer, Method method, Stretch s, int first_node,
                                   Value *value) {
    Shape shape = value->shape;
    shape.extent[s.axis] = s.after;
    TRY(reserve(importer, CONSTANTS, &(Shape){1, {s.after}}));
    if (repeats_pixels(method, s)) {
        Blocks blocks = blocks_around(&value->shape, s.axis + 1, s.axis + 1);
        blocks.count = s.after / s.before;
        return repeat(importer, value, blocks, &shape, value);
    }
    const int taps = method.linear ? 2 : 1;
    for (int tap = 0; tap < taps; tap++)
        TRY(reserve(importer, LOOKUPS, &shape));
    const int64_t size = shape_size(&shape), inner = shape_size_from(&shape, s.axis + 1);
    int32_t *sources = NEW(importer->kept, int32_t, size * taps);
    float *weights = NEW(importer->kept, float, size *taps);
    TRY(arena_check(importer->kept, importer->error));
    for (int64_t i = 0; i < size; i++) {
        double position = source_position(method.transform, s, i / inner % s.after);
        int64_t low = method.linear ? (int64_t)position : nearest(method, s, i / inner % s.after);
        int64_t line = i / inner / s.after * s.before * inner + i % inner;
        double share = method.linear ? position - (double)low : 0;
        for (int tap = 0; tap < taps; tap++) {
            sources[tap * size + i] = (int32_t)(line + smaller(low + tap, s.before - 1) * inner);
            weights[tap * size + i] = (float)(tap ? share : 1 - share);
        }
    }
    /* Nearest neighbours along two axes compose into one lookup, which replaces the earlier node.
     */
    const Node *earlier = &importer->network->nodes[value->node];
    if (taps == 1 && value->node >= first_node && earlier->kind == NODE_RESAMPLE) {
        for (int64_t i = 0; i < size; i++)
            sources[i] = earlier->sources[sources[i]];
        value->node = earlier->in;
        importer->network->count--;
    }
    return new_node(
        importer, shape,
        (Node){NODE_RESAMPLE, value->node, .weights = weights, .sources = sources, .taps = taps},
        value);
}

static planted_status read_method(const Importer *importer, bool early_opset, Method *method) {
    const char *mode = text_attribute(importer, "mode", "nearest");
    const char *transform = text_attribute(importer, "coordinate_transformation_mode",
                                           early_opset ? "asymmetric" : "half_pixel");
    int interpolation = choice_value(CHOICES(INTERPOLATIONS), mode);
    int coordinates = choice_value(CHOICES(TRANSFORMS), transform);
    int rounding = choice_value(
        CHOICES(ROUNDINGS),
        text_attribute(importer, "nearest_mode", early_opset ? "floor" : "round_prefer_floor"));
    if (interpolation < 0)
        return REFUSE(importer, "mode '%.40s' is not supported; use nearest or linear", mode);
    if (coordinates < 0 || rounding < 0)
        return REFUSE(importer, "coordinates '%.40s', or their rounding, are not supported",
                      transform);
    if (integer_attribute(importer, "antialias", 0) ||
        !text_is(text_attribute(importer, "keep_aspect_ratio_policy", "stretch"), "stretch"))
        return REFUSE(importer, "antialiasing and keeping the aspect ratio are not supported");
    *method =
        (Method){interpolation == LINEAR, (Transform)coordinates, (Rounding)rounding, early_opset};
    return PLANTED_OK;
}

static planted_status import_resize(Importer *importer, Value *out) {
    const bool early_opset = importer->opset < OPSET_OF_TRANSFORMS;
    const Value *scales = NULL;
    Method method;
    Integers sizes, axes;
    TRY(read_method(importer, early_opset, &method));
    TRY(constant_input(importer, early_opset ? 1 : 2, &scales));
    TRY(integer_list(importer, "sizes", 3, &sizes));
    TRY(integer_list(importer, "axes", ATTRIBUTE_ONLY, &axes));
    TRY(mark_axes(importer, &axes, input(importer, 0)->shape.axes, (bool[AXES_MAX]){0}));
    TRY(as_node(importer, input(importer, 0), out));
    const int count = axes.count ? axes.count : out->shape.axes,
              first_node = importer->network->count;
    if (sizes.count ? sizes.count != count : !scales || shape_size(&scales->shape) != count)
        return REFUSE(importer, "it needs a scale or a size for each axis");
    Stretch stretches[COUNT_OF(axes.at)] = {0};
    bool changes_shape = false;
    for (int i = 0; i < count; i++) {
        Stretch *s = &stretches[i];
        TRY(resolve_axis(importer, axes.count ? axes.at[i] : i, out->shape.axes, &s->axis));
        s->before = out->shape.extent[s->axis];
        s->scale = sizes.count ? (double)sizes.at[i] / (double)s->before : scales->numbers[i];
        if (!(s->scale > 0 && s->scale < TENSOR_MAX))
            return REFUSE(importer, "a scale is out of range");
        s->after = sizes.count ? sizes.at[i] : (int64_t)((float)s->before * (float)s->scale);
        changes_shape |= s->after != s->before;
    }
    /* PyTorch and ONNX Runtime both copy an input whose shape stays, whatever the scales. The last
     * axis is the slowest to stretch, so it goes first, while the tensor is small. */
    for (int i = count - 1; i >= 0 && changes_shape; i--) {
        const Stretch s = stretches[i];
        const bool is_batch = s.axis == 0 && s.after == importer->exported_batch;
        if (s.scale != 1 && !is_batch) TRY(stretch_axis(importer, method, s, first_node, out));
    }
    return PLANTED_OK;
}

const OnnxOperator onnx_resizes[] = {
    {"Resize", 1, 0, import_resize},
    {"Upsample", 2, 0, import_resize},
    {0},
};
