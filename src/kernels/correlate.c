/* The product behind every convolution. Its right-hand rows are shifted views of one padded
 * image, so no patches are ever unfolded. */
#include "base/numbers.h"
#include "kernels/entries.h"
#include "kernels/simd.h"

INLINE void correlate_tile(const Correlation *c, const float *weights, int64_t filters,
                           int64_t column, float *out, const int rows, const int vectors) {
    const float *in = c->in + column;
    Floats sums[TILE_ROWS][TILE_VECTORS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[r][v] = splat(0);
    }
    for (const int32_t *offset = c->offsets, *end = offset + c->depth; offset < end;
         offset++, weights += filters) {
        Floats entries[TILE_VECTORS];
        UNROLL
        for (int v = 0; v < vectors; v++)
            entries[v] = load(in + *offset + v * LANES);
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int v = 0; v < vectors; v++)
                sums[r][v] += weights[r] * entries[v];
        }
    }
    const int64_t out_stride = c->out_stride;
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            store(out + r * out_stride + column + v * LANES, sums[r][v]);
    }
}

INLINE void correlate_columns(const Correlation *c, int64_t column, const int vectors) {
    for (int64_t row = 0, rows = 0; row < c->rows; row += rows) {
        const int64_t first = row - row % FILTER_BLOCK,
                      filters = smaller(FILTER_BLOCK, c->rows - first);
        const float *weights = c->weights + first * c->depth + (row - first);
        float *out = c->out + row * c->out_stride;
        rows = first + filters - row >= TILE_ROWS ? TILE_ROWS : smaller(4, first + filters - row);
        if (rows == TILE_ROWS)
            correlate_tile(c, weights, filters, column, out, TILE_ROWS, vectors);
        else if (rows == 1)
            correlate_tile(c, weights, filters, column, out, 1, vectors);
        else if (rows == 2)
            correlate_tile(c, weights, filters, column, out, 2, vectors);
        else if (rows == 3)
            correlate_tile(c, weights, filters, column, out, 3, vectors);
        else
            correlate_tile(c, weights, filters, column, out, 4, vectors);
    }
}

void KERNEL(correlate)(const Correlation *c) {
    for (int64_t column = 0; column < c->columns; column += TILE_VECTORS * LANES) {
        if (c->columns - column > 2 * LANES)
            correlate_columns(c, column, 3);
        else if (c->columns - column > LANES)
            correlate_columns(c, column, 2);
        else
            correlate_columns(c, column, 1);
    }
}
