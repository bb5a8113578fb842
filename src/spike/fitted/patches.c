#include "spike/fitted/patches.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* Longer patches tell frequencies apart better, and shorter ones places. A saved recovery holds a
 * gain for each coefficient, so these sizes are part of its format. */
enum { SIGNAL_SIDE = 32, IMAGE_SIDE = 8 };

PatchLayout patch_layout(const Shape *shape) {
    const SpatialAxes axes = shape_spatial_axes(shape);
    PatchLayout layout = {{1, 1}, {1, 1}, 1, shape_size(shape)};
    for (int a = axes.count - 1; a >= 0; a--) {
        const int64_t extent = shape->extent[axes.axis[a]],
                      most = a ? IMAGE_SIDE : smaller(SIGNAL_SIDE, PATCH_SIZE_MAX / layout.size);
        const int64_t hop = larger(1, smaller(divide_up(extent, 2), most / 2));
        layout.side[a] = 2 * hop;
        layout.across[a] = divide_up(extent, hop) + 1;
        layout.size *= layout.side[a];
        layout.count = layout.count / extent * layout.across[a];
    }
    return layout;
}

static double tapered_wave(int64_t side, int64_t frequency, int64_t place) {
    const double angle = M_PI * ((double)place + 0.5) / (double)side;
    return sqrt((frequency ? 2.0 : 1.0) / (double)side) * cos(angle * (double)frequency) *
           sin(angle);
}

/* A cell lies in two patches along each spatial axis. `choice` has a bit for each. */
static int64_t slot_of_cell(const Shape *shape, const PatchLayout *layout, int64_t cell,
                            int choice) {
    const SpatialAxes axes = shape_spatial_axes(shape);
    int64_t patch = 0, offsets[2] = {0};
    for (int axis = 0; axis < shape->axes; axis++) {
        const int64_t at = cell / shape_size_from(shape, axis + 1) % shape->extent[axis];
        const int a = axis == axes.axis[0] ? 0 : axis == axes.axis[1] ? 1 : -1;
        if (a < 0) {
            patch = patch * shape->extent[axis] + at;
            continue;
        }
        const int64_t hop = divide_up(layout->side[a], 2), is_later = choice >> a & 1;
        patch = patch * layout->across[a] + at / hop + is_later;
        offsets[a] = at % hop + (is_later ? 0 : hop);
    }
    return patch * layout->size + offsets[0] * layout->side[1] + offsets[1];
}

planted_status patches_create(Arena *arena, const Shape *shape, const float *active, Patches *p,
                              planted_error *error) {
    const PatchLayout layout = patch_layout(shape);
    const int64_t size = layout.size, *side = layout.side, total = layout.count * size;
    *p = (Patches){layout, shape_size(shape), total, NEW(arena, int32_t, total),
                   .basis = NEW(arena, float, size *size)};
    TRY(arena_check(arena, error));
    for (int64_t slot = 0; slot < total; slot++)
        p->places[slot] = -1;
    for (int choice = 0; choice < 1 << shape_spatial_axes(shape).count; choice++)
        for (int64_t cell = 0; cell < p->length; cell++)
            if (active[cell] > 0)
                p->places[slot_of_cell(shape, &layout, cell, choice)] = (int32_t)cell;
    for (int64_t k = 0; k < size; k++)
        for (int64_t j = 0; j < size; j++)
            p->basis[k * size + j] = (float)(tapered_wave(side[0], k / side[1], j / side[1]) *
                                             tapered_wave(side[1], k % side[1], j % side[1]));
    p->forwards = pack_matrix(arena, transposed(p->basis, size), size, size);
    p->backwards = pack_matrix(arena, by_rows(p->basis, size), size, size);
    return arena_check(arena, error);
}

static void transform(const Patches *p, const float *packed, const float *in, float *out) {
    const int64_t size = p->layout.size;
    kernels()->multiply(&(Product){p->layout.count, size, size, by_rows(in, size), .packed = packed,
                                   .out = out, .out_stride = size});
}

void patches_analyse(const Patches *p, const float *row, float *coefficients, float *work) {
    for (int64_t slot = 0; slot < p->total; slot++)
        work[slot] = p->places[slot] < 0 ? 0 : row[p->places[slot]];
    transform(p, p->forwards, work, coefficients);
}

void patches_add(const Patches *p, const float *coefficients, float factor, float *row,
                 float *work) {
    transform(p, p->backwards, coefficients, work);
    for (int64_t slot = 0; slot < p->total; slot++)
        if (p->places[slot] >= 0) row[p->places[slot]] += factor * work[slot];
}

void patches_variances(const Patches *p, const double *of_cells, float *variances) {
    const int64_t size = p->layout.size;
    float squares[PATCH_SIZE_MAX * PATCH_SIZE_MAX], cells[PATCH_SIZE_MAX];
    times_f32(squares, p->basis, p->basis, size * size);
    for (int64_t first = 0; first < p->total; first += size) {
        const int32_t *places = p->places + first;
        for (int64_t j = 0; j < size; j++)
            cells[j] = places[j] < 0 ? 0 : of_cells ? (float)of_cells[places[j]] : 1;
        kernels()->dot_rows(&(Rows){squares, size, size, size}, NULL, cells, variances + first);
    }
}
