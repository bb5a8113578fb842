/* Convolution takes patches of an image to one feature each, and a transposed convolution is its
 * adjoint. So each is the other's vector-Jacobian product, and both share one weight layout:
 * features x (image channels of the group) x taps. A 1-D signal is an image of height 1.
 *
 * A stride s splits the image into s phases along its axis. Within a phase each tap is a plain
 * shift, so on zero-padded planes both directions are sums of shifted planes. */
#ifndef PLANTED_PRIOR_CONVOLUTION_H
#define PLANTED_PRIOR_CONVOLUTION_H

#include "base/arena.h"
#include "kernels/kernels.h"

typedef struct {
    int64_t image, features, taps; /* extents along this axis */
    int64_t stride, dilation, padding;
} ConvolutionAxis;

typedef struct Tap Tap;

typedef struct {
    bool transposed;
    int64_t groups, image_channels, feature_channels;
    ConvolutionAxis axes[2];
    /* Set by `convolution_prepare`. */
    const Tap *taps;
    const float *to_features, *to_image; /* the weights, packed for each direction */
} Convolution;

int64_t convolution_weight_count(const Convolution *convolution);
/* The scratch that a product needs. The first is a double, as a file may ask for an absurd size. */
double convolution_planes(const Convolution *convolution);
int64_t convolution_places(const Convolution *convolution);
planted_status convolution_prepare(Convolution *convolution, const float *weights, Arena *arena,
                                   planted_error *error);

typedef struct {
    float *planes;
    int32_t *places;
} ConvolutionScratch;

/* Adds the features of `count` images to `to`, or with `to_image`, the images of their features. */
void convolution_add(const Convolution *convolution, bool to_image, const float *from,
                     int64_t count, float *to, ConvolutionScratch scratch);

#endif
