/* Convolution as a matrix product with unfolded patches.
 *
 * A convolution takes patches of an image to one feature each; a transposed convolution is its
 * adjoint. So each is the other's vector-Jacobian product, and both share one weight layout:
 * features x (image channels of the group) x taps. A 1-D signal is an image of height 1. */
#ifndef PLANTED_PRIOR_CONVOLUTION_H
#define PLANTED_PRIOR_CONVOLUTION_H

#include "base/arena.h"
#include "kernels/kernels.h"

typedef struct {
    int64_t image, features, taps; /* extents along this axis */
    int64_t stride, dilation, padding;
} ConvolutionAxis;

typedef struct {
    bool transposed;
    int64_t groups, image_channels, feature_channels;
    ConvolutionAxis axes[2];

    /* For one channel, the patch entries that fall inside the image, and their pixels. */
    int32_t *entries, *pixels;
    int64_t pair_count;
} Convolution;

/* Fills in the tables from the fields above them. */
planted_status convolution_prepare(Convolution *convolution, Arena *arena, planted_error *error);

int64_t convolution_weight_count(const Convolution *convolution);

/* The floats of scratch that the two products need. */
int64_t convolution_patch_size(const Convolution *convolution);

void convolution_add_features(const Convolution *convolution, const float *weights,
                              const float *image, float *features, float *patches);
void convolution_add_image(const Convolution *convolution, const float *weights,
                           const float *features, float *image, float *patches);

#endif
