/* The product behind every convolution. Its right-hand rows are shifted views of one padded
 * image, so no patches are ever unfolded. */
#include "base/numbers.h"
#include "kernels/entries.h"
#include "kernels/simd.h"

INLINE void correlate_tile(const Correlation *c, const float *weights, int64_t filters,
                           const int64_t *columns, float *out, const int rows, const int vectors) {
    const float *in[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        in[v] = c->in + columns[v];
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
            entries[v] = load(in[v] + *offset);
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
            store(out + r * out_stride + columns[v], sums[r][v]);
    }
}

INLINE void correlate_columns(const Correlation *c, const int64_t *columns, const int vectors) {
    for (int64_t row = 0, rows = 0; row < c->rows; row += rows) {
        const int64_t first = row - row % FILTER_BLOCK,
                      filters = smaller(FILTER_BLOCK, c->rows - first);
        const float *weights = c->weights + first * c->depth + (row - first);
        float *out = c->out + row * c->out_stride;
        rows = first + filters - row >= TILE_ROWS ? TILE_ROWS : smaller(4, first + filters - row);
        if (rows == TILE_ROWS)
            correlate_tile(c, weights, filters, columns, out, TILE_ROWS, vectors);
        else if (rows == 1)
            correlate_tile(c, weights, filters, columns, out, 1, vectors);
        else if (rows == 2)
            correlate_tile(c, weights, filters, columns, out, 2, vectors);
        else if (rows == 3)
            correlate_tile(c, weights, filters, columns, out, 3, vectors);
        else
            correlate_tile(c, weights, filters, columns, out, 4, vectors);
    }
}

/* The next vector starts after this one, and after any padding there. */
static int64_t next_column(const Correlation *c, int64_t column) {
    const int64_t next = column + LANES, place = next % c->pitch;
    return place < c->width ? next : next - place + c->pitch;
}

void KERNEL(correlate)(const Correlation *c) {
    for (int64_t column = 0; column < c->columns;) {
        int64_t columns[TILE_VECTORS];
        int vectors = 0;
        for (; vectors < TILE_VECTORS && column < c->columns; column = next_column(c, column))
            columns[vectors++] = column;
        if (vectors == 3)
            correlate_columns(c, columns, 3);
        else if (vectors == 2)
            correlate_columns(c, columns, 2);
        else
            correlate_columns(c, columns, 1);
    }
}
