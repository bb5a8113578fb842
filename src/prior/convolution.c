#include "prior/convolution.h"

#include "base/numbers.h"

typedef struct {
    int64_t pixels, positions, taps, channels, features; /* the last two of one group */
} Sizes;

static Sizes sizes_of(const Convolution *c) {
    const ConvolutionAxis *y = &c->axes[0], *x = &c->axes[1];
    return (Sizes){y->image * x->image, y->features * x->features, y->taps * x->taps,
                   c->image_channels / c->groups, c->feature_channels / c->groups};
}

int64_t convolution_weight_count(const Convolution *convolution) {
    Sizes size = sizes_of(convolution);
    return convolution->feature_channels * size.channels * size.taps;
}

int64_t convolution_patch_size(const Convolution *convolution) {
    Sizes size = sizes_of(convolution);
    return size.channels * size.taps * size.positions;
}

/* -1 in the padding. */
static int64_t pixel_under(const ConvolutionAxis *axis, int64_t position, int64_t tap) {
    int64_t pixel = position * axis->stride + tap * axis->dilation - axis->padding;
    return pixel >= 0 && pixel < axis->image ? pixel : -1;
}

planted_status convolution_prepare(Convolution *c, Arena *arena, planted_error *error) {
    const ConvolutionAxis *y = &c->axes[0], *x = &c->axes[1];
    Sizes size = sizes_of(c);
    if ((double)size.channels * (double)size.taps * (double)size.positions > 0x1p28)
        return BAD_DATA(error, "its unfolded patches pass the limit of 2^28 numbers");
    c->entries = NEW(arena, int32_t, size.taps * size.positions);
    c->pixels = NEW(arena, int32_t, size.taps * size.positions);
    TRY(arena_check(arena, error));
    for (int64_t tap = 0; tap < size.taps; tap++)
        for (int64_t at = 0; at < size.positions; at++) {
            int64_t row = pixel_under(y, at / x->features, tap / x->taps),
                    column = pixel_under(x, at % x->features, tap % x->taps);
            if (row < 0 || column < 0) continue;
            c->entries[c->pair_count] = (int32_t)(tap * size.positions + at);
            c->pixels[c->pair_count++] = (int32_t)(row * x->image + column);
        }
    return PLANTED_OK;
}

void convolution_add_features(const Convolution *c, const float *weights, const float *image,
                              float *features, float *patches) {
    const Sizes size = sizes_of(c);
    const int64_t depth = size.channels * size.taps;
    ZERO(patches, depth * size.positions);
    for (int64_t group = 0; group < c->groups; group++) {
        for (int64_t channel = 0; channel < size.channels; channel++, image += size.pixels) {
            float *patch = patches + channel * size.taps * size.positions;
            for (int64_t i = 0; i < c->pair_count; i++)
                patch[c->entries[i]] = image[c->pixels[i]];
        }
        kernels()->multiply(&(Product){size.features, size.positions, depth,
                                       by_rows(weights + group * size.features * depth, depth),
                                       by_rows(patches, size.positions),
                                       .out = features + group * size.features * size.positions,
                                       .out_stride = size.positions, .accumulate = true});
    }
}

void convolution_add_image(const Convolution *c, const float *weights, const float *features,
                           float *image, float *patches) {
    const Sizes size = sizes_of(c);
    const int64_t depth = size.channels * size.taps;
    for (int64_t group = 0; group < c->groups; group++) {
        kernels()->multiply(
            &(Product){depth, size.positions, size.features,
                       transposed(weights + group * size.features * depth, depth),
                       by_rows(features + group * size.features * size.positions, size.positions),
                       .out = patches, .out_stride = size.positions});
        for (int64_t channel = 0; channel < size.channels; channel++, image += size.pixels) {
            const float *patch = patches + channel * size.taps * size.positions;
            for (int64_t i = 0; i < c->pair_count; i++)
                image[c->pixels[i]] += patch[c->entries[i]];
        }
    }
}
