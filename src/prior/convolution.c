#include "prior/convolution.h"

#include "base/numbers.h"

#include <stdlib.h>

/* Small images lie side by side until their planes hold this many numbers. */
enum { PLANE_WANTED = 384, VECTOR = 16 };

/* The feature at p reads the pixel at p + shift of this phase. */
struct Tap {
    int64_t number, phase, shift[2];
};

static int64_t floor_divide(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static int64_t shift_of(const ConvolutionAxis *axis, int64_t tap) {
    return floor_divide(tap * axis->dilation - axis->padding, axis->stride);
}

static int64_t phase_of(const ConvolutionAxis *axis, int64_t tap) {
    return tap * axis->dilation - axis->padding - shift_of(axis, tap) * axis->stride;
}

/* An extent at which every read past either end falls on zeros, its own or the line's before. */
static int64_t padded_extent(const ConvolutionAxis *axis) {
    return larger(divide_up(axis->image, axis->stride) - smaller(0, shift_of(axis, 0)),
                  axis->features + larger(0, shift_of(axis, axis->taps - 1)));
}

static int64_t images_at_once(const Convolution *c) {
    return larger(1, PLANE_WANTED / padded_extent(&c->axes[0]) / padded_extent(&c->axes[1]));
}

/* Of one group. A plane's line holds that line of each image, in runs that end in padding. Images
 * narrower than a vector take turns pixel by pixel, so that their padding lies in one piece and can
 * be skipped. */
typedef struct {
    int64_t channels, features, taps, phases;
    int64_t images, image_step, pixel_step, pitch, line, plane;
} Layout;

static Layout layout_of(const Convolution *c, int64_t images) {
    const ConvolutionAxis *y = &c->axes[0], *x = &c->axes[1];
    const int64_t extent = padded_extent(x), size = padded_extent(y) * extent * images;
    const bool interleaves = extent < VECTOR;
    /* An odd number of cache lines keeps the planes out of each other's sets. */
    return (Layout){c->image_channels / c->groups,
                    c->feature_channels / c->groups,
                    y->taps * x->taps,
                    y->stride * x->stride,
                    images,
                    .image_step = interleaves ? 1 : extent,
                    .pixel_step = interleaves ? images : 1,
                    .pitch = interleaves ? extent * images : extent,
                    .line = extent * images,
                    .plane = (divide_up(size + VECTOR - 1, VECTOR) | 1) * VECTOR};
}

int64_t convolution_weight_count(const Convolution *c) {
    return c->feature_channels * (c->image_channels / c->groups) * c->axes[0].taps *
           c->axes[1].taps;
}

/* Shifts and whole vectors reach one plane before those that are read, and two after. */
enum { SPARE_PLANES = 3 };

double convolution_planes(const Convolution *c) {
    const ConvolutionAxis *y = &c->axes[0], *x = &c->axes[1];
    const double plane =
        (double)padded_extent(y) * (double)padded_extent(x) * (double)images_at_once(c) +
        3 * VECTOR;
    const double planes = (double)c->image_channels * (double)y->stride * (double)x->stride +
                          (double)c->feature_channels;
    return plane * (planes / (double)c->groups + SPARE_PLANES);
}

int64_t convolution_places(const Convolution *c) {
    const Layout l = layout_of(c, 1);
    return c->axes[0].image * c->axes[1].image + c->axes[0].features * c->axes[1].features +
           larger(l.channels, l.features) * l.taps;
}

static int by_phase(const void *a, const void *b) {
    const Tap *left = a, *right = b;
    const int64_t order =
        left->phase != right->phase ? left->phase - right->phase : left->number - right->number;
    return (order > 0) - (order < 0);
}

/* The taps from `first` on that belong to this phase. */
static int64_t taps_in(const Tap *first, const Tap *end, int64_t phase) {
    int64_t count = 0;
    while (first + count < end && first[count].phase == phase)
        count++;
    return count;
}

/* Packs `filters` x (`sources` x `count` taps) for the kernel, and returns the end. */
static float *pack_filters(Strided weights, int64_t filters, int64_t sources, const Tap *taps,
                           int64_t count, float *out) {
    for (int64_t first = 0; first < filters; first += FILTER_BLOCK)
        for (int64_t source = 0; source < sources; source++)
            for (const Tap *tap = taps; tap < taps + count; tap++)
                for (int64_t i = first; i < smaller(filters, first + FILTER_BLOCK); i++)
                    *out++ = weights.data[i * weights.row_stride + source * weights.column_stride +
                                          tap->number];
    return out;
}

planted_status convolution_prepare(Convolution *c, const float *weights, Arena *arena,
                                   planted_error *error) {
    const ConvolutionAxis *y = &c->axes[0], *x = &c->axes[1];
    const Layout l = layout_of(c, 1);
    Tap *taps = NEW(arena, Tap, l.taps);
    float *to_features = NEW(arena, float, convolution_weight_count(c)),
          *to_image = NEW(arena, float, convolution_weight_count(c));
    TRY(arena_check(arena, error));
    for (int64_t t = 0; t < l.taps; t++)
        taps[t] = (Tap){t,
                        phase_of(y, t / x->taps) * x->stride + phase_of(x, t % x->taps),
                        {shift_of(y, t / x->taps), shift_of(x, t % x->taps)}};
    qsort(taps, (size_t)l.taps, sizeof *taps, by_phase);
    c->taps = taps;
    c->to_features = to_features;
    c->to_image = to_image;
    const int64_t filter = l.channels * l.taps;
    for (int64_t group = 0; group < c->groups; group++, weights += l.features * filter) {
        to_features = pack_filters((Strided){weights, filter, l.taps}, l.features, l.channels, taps,
                                   l.taps, to_features);
        for (int64_t first = 0, count = 0; first < l.taps; first += count) {
            count = taps_in(taps + first, taps + l.taps, taps[first].phase);
            to_image = pack_filters((Strided){weights, l.taps, filter}, l.channels, l.features,
                                    taps + first, count, to_image);
        }
    }
    return PLANTED_OK;
}

/* The image's side of the convolution, or the features'. A channel has a plane for each phase. */
typedef struct {
    int64_t channels, size, stride; /* in a group; a channel's numbers; and those of its planes */
    int64_t height, width;
    int32_t *places; /* of each of those numbers, for the first image; NULL if whole lines move */
} Side;

static Side side_of(const Convolution *c, const Layout *l, bool is_image, int32_t *places) {
    const ConvolutionAxis *y = &c->axes[0], *x = &c->axes[1];
    const int64_t height = is_image ? y->image : y->features,
                  width = is_image ? x->image : x->features;
    const int64_t down = is_image ? y->stride : 1, across = is_image ? x->stride : 1;
    const bool by_lines = down * across == 1 && width >= VECTOR;
    for (int64_t i = 0; i < height && !by_lines; i++)
        for (int64_t phase = 0; phase < smaller(across, width); phase++)
            for (int64_t j = phase,
                         at = (i % down * across + phase) * l->plane + i / down * l->line;
                 j < width; j += across, at += l->pixel_step)
                places[i * width + j] = (int32_t)at;
    return (Side){is_image ? l->channels : l->features,
                  height * width,
                  down * across * l->plane,
                  height,
                  width,
                  by_lines ? NULL : places};
}

static void lay_out(const Layout *l, Side side, const float *from, int64_t image_stride,
                    float *planes) {
    for (int64_t channel = 0; channel < side.channels; channel++)
        for (int64_t image = 0; image < l->images; image++) {
            const float *in = from + image * image_stride + channel * side.size;
            float *out = planes + channel * side.stride + image * l->image_step;
            if (!side.places) {
                kernels()->move_rows(&(Rows){in, side.height, side.width, side.width}, false, out,
                                     l->line);
                continue;
            }
#pragma GCC unroll 8
            for (int64_t i = 0; i < side.size; i++)
                out[side.places[i]] = in[i];
        }
}

static void add_back(const Layout *l, Side side, const float *planes, int64_t image_stride,
                     float *to) {
    for (int64_t channel = 0; channel < side.channels; channel++)
        for (int64_t image = 0; image < l->images; image++) {
            const float *in = planes + channel * side.stride + image * l->image_step;
            float *out = to + image * image_stride + channel * side.size;
            if (!side.places) {
                kernels()->move_rows(&(Rows){in, side.height, side.width, l->line}, true, out,
                                     side.width);
                continue;
            }
#pragma omp simd
            for (int64_t i = 0; i < side.size; i++)
                out[i] += in[side.places[i]];
        }
}

static void features_from_planes(const Convolution *c, const Layout *l, Correlation work,
                                 int32_t *offsets) {
    for (int64_t channel = 0; channel < l->channels; channel++)
        for (const Tap *tap = c->taps; tap < c->taps + l->taps; tap++)
            offsets[work.depth++] =
                (int32_t)((channel * l->phases + tap->phase) * l->plane + tap->shift[0] * l->line +
                          tap->shift[1] * l->pixel_step);
    work.columns = c->axes[0].features * l->line;
    work.width = c->axes[1].features * l->pixel_step;
    kernels()->correlate(&work);
}

static void image_from_planes(const Convolution *c, const Layout *l, Correlation work,
                              int32_t *offsets) {
    const Tap *first = c->taps;
    work.columns = divide_up(c->axes[0].image, c->axes[0].stride) * l->line;
    work.width = divide_up(c->axes[1].image, c->axes[1].stride) * l->pixel_step;
    for (int64_t phase = 0; phase < l->phases; phase++, work.out += l->plane) {
        const Tap *end = first + taps_in(first, c->taps + l->taps, phase);
        work.depth = 0;
        for (int64_t feature = 0; feature < l->features; feature++)
            for (const Tap *tap = first; tap < end; tap++)
                offsets[work.depth++] = (int32_t)(feature * l->plane - tap->shift[0] * l->line -
                                                  tap->shift[1] * l->pixel_step);
        kernels()->correlate(&work);
        work.weights += work.rows * work.depth;
        first = end;
    }
}

void convolution_add(const Convolution *c, bool to_image, const float *from, int64_t count,
                     float *to, ConvolutionScratch scratch) {
    const int64_t at_once = divide_up(count, divide_up(count, images_at_once(c)));
    for (int64_t first = 0; first < count; first += at_once) {
        const Layout l = layout_of(c, smaller(at_once, count - first));
        const Side in = side_of(c, &l, !to_image, scratch.places),
                   out = side_of(c, &l, to_image, scratch.places + in.size);
        const int64_t in_size = in.channels * in.size, out_size = out.channels * out.size,
                      read = in.channels * in.stride + SPARE_PLANES * l.plane;
        float *planes = scratch.planes + l.plane;
        int32_t *offsets = scratch.places + in.size + out.size;
        if (first == 0 || l.images < at_once) ZERO(scratch.planes, read);
        for (int64_t group = 0; group < c->groups; group++) {
            const float *weights = (to_image ? c->to_image : c->to_features) +
                                   group * l.channels * l.features * l.taps;
            const Correlation work = {.rows = out.channels,
                                      .weights = weights,
                                      .in = planes,
                                      .offsets = offsets,
                                      .out = scratch.planes + read,
                                      .out_stride = out.stride,
                                      .pitch = l.pitch};
            lay_out(&l, in, from + (first * c->groups + group) * in_size, c->groups * in_size,
                    planes);
            (to_image ? image_from_planes : features_from_planes)(c, &l, work, offsets);
            add_back(&l, out, work.out, c->groups * out_size,
                     to + (first * c->groups + group) * out_size);
        }
    }
}
