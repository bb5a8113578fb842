/* Cosine transforms of short patches of a sample, which overlap by half. Each is tapered by a sine,
 * so the squared tapers add up to 1 in every cell, and the transpose undoes the transform. */
#ifndef PLANTED_SPIKE_FITTED_PATCHES_H
#define PLANTED_SPIKE_FITTED_PATCHES_H

#include "base/arena.h"
#include "base/shape.h"

enum { PATCH_SIZE_MAX = 64 };

/* Patches run along a signal's one axis or an image's two. Any other axis, such as colour, has
 * patches of its own for each entry. */
typedef struct {
    int64_t side[2], across[2]; /* a patch's extent, and the patches along that axis */
    int64_t size, count;        /* a patch's cells, and all patches */
} PatchLayout;

PatchLayout patch_layout(const Shape *shape);

typedef struct {
    PatchLayout layout;
    int64_t length, total; /* a sample's cells, and its coefficients */
    int32_t *places;       /* each patch's cells; -1 for one that lies outside or is left out */
    float *basis;          /* a tapered wave in each row */
    float *forwards, *backwards;
} Patches;

/* Cells where `active` is zero are left out. */
planted_status patches_create(Arena *arena, const Shape *shape, const float *active,
                              Patches *patches, planted_error *error);

/* Both need `total` floats of work. The second adds `factor` times its sample to `row`. */
void patches_analyse(const Patches *patches, const float *row, float *coefficients, float *work);
void patches_add(const Patches *patches, const float *coefficients, float factor, float *row,
                 float *work);

/* Each coefficient's variance, if the cells are independent with these variances; NULL for 1. */
void patches_variances(const Patches *patches, const double *of_cells, float *variances);

/* Whether this coefficient of a patch lies in the upper half of the frequencies on each axis. */
static inline bool is_high_frequency(const PatchLayout *layout, int64_t coefficient) {
    return coefficient / layout->side[1] >= layout->side[0] / 2 &&
           coefficient % layout->side[1] >= layout->side[1] / 2;
}

#endif
