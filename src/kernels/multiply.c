/* Matrix products, built for the thin shapes of networks at small batches. */
#include "base/numbers.h"
#include "kernels/entries.h"
#include "kernels/simd.h"

enum {
    TILE_COLUMNS = TILE_VECTORS * LANES,
    TALL_ROWS = 8, /* a narrower tile is taller, so that it has sums enough to hide their latency */
    DEPTH_BLOCK = 128, /* keeps a panel in the first-level cache */
    ROW_BLOCK = 256    /* keeps the left block in the second */
};

typedef struct {
    Strided left;
    const float *panel;
    float *out;
    int64_t out_stride, depth, columns;
    bool accumulate;
} Tile;

INLINE void multiply_tile(const Tile *tile, int64_t first_row, const int rows, const int vectors) {
    const int64_t row_stride = tile->left.row_stride, column_stride = tile->left.column_stride;
    const float *left = tile->left.data + first_row * row_stride, *panel = tile->panel;
    Floats sums[TALL_ROWS][TILE_VECTORS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[r][v] = splat(0);
    }
    for (int64_t k = tile->depth; k > 0; k--, left += column_stride, panel += PANEL) {
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int v = 0; v < vectors; v++)
                sums[r][v] += left[r * row_stride] * load(panel + v * LANES);
        }
    }
    const Tile shape = *tile;
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            float *out = shape.out + (first_row + r) * shape.out_stride + v * LANES;
            int64_t some = v + 1 < vectors ? LANES : shape.columns - v * LANES;
            store_some(out, shape.accumulate ? load_some(out, some) + sums[r][v] : sums[r][v],
                       some);
        }
    }
}

INLINE void multiply_strip(const Tile *tile, int64_t row, int64_t rows, const int vectors) {
    const int height = (int)smaller(TALL_ROWS, TILE_ROWS * TILE_VECTORS / vectors);
    for (; row + height <= rows; row += height)
        multiply_tile(tile, row, height, vectors);
    for (; row + 4 <= rows; row += 4)
        multiply_tile(tile, row, 4, vectors);
    for (; row + 2 <= rows; row += 2)
        multiply_tile(tile, row, 2, vectors);
    if (row < rows) multiply_tile(tile, row, 1, vectors);
}

/* Rows before `diagonal`, where the panel's first column meets it, are skipped, and the next ones
 * take only the vectors that reach it. */
static void multiply_panel(Tile tile, int64_t rows, int64_t diagonal) {
    for (int64_t left = tile.columns; left > 0; left -= TILE_COLUMNS, diagonal += TILE_COLUMNS) {
        const int64_t needed = smaller(TILE_VECTORS, divide_up(left, LANES));
        for (int64_t vectors = 1, row = larger(0, diagonal); vectors <= needed; vectors++) {
            const int64_t end = vectors < needed ? smaller(rows, diagonal + vectors * LANES) : rows;
            if (end <= row) continue;
            tile.columns = smaller(left, vectors * LANES);
            if (vectors == 3)
                multiply_strip(&tile, row, end, 3);
            else if (vectors == 2)
                multiply_strip(&tile, row, end, 2);
            else
                multiply_strip(&tile, row, end, 1);
            row = end;
        }
        tile.panel += smaller(left, TILE_COLUMNS);
        tile.out += smaller(left, TILE_COLUMNS);
    }
}

static Strided corner(Strided matrix, int64_t row, int64_t column) {
    matrix.data += row * matrix.row_stride + column * matrix.column_stride;
    return matrix;
}

static void pack_panel(Strided from, int64_t depth, int64_t columns, float *panel) {
    if (columns < PANEL) ZERO(panel, depth * PANEL);
    if (from.column_stride == 1) {
        for (int64_t k = 0; k < depth; k++) {
            const float *row = from.data + k * from.row_stride;
            EACH_VECTOR(columns, store(panel + k * PANEL + at, load_some(row + at, some)));
        }
        return;
    }
    for (int64_t j = 0; j < columns; j++)
        for (int64_t k = 0; k < depth; k++)
            panel[k * PANEL + j] = from.data[k * from.row_stride + j * from.column_stride];
}

void KERNEL(pack)(Strided matrix, int64_t depth, int64_t columns, float *packed) {
    for (int64_t j = 0; j < columns; j += PANEL)
        for (int64_t k = 0; k < depth; k += DEPTH_BLOCK)
            pack_panel(corner(matrix, k, j), smaller(DEPTH_BLOCK, depth - k),
                       smaller(PANEL, columns - j), packed + j * depth + k * PANEL);
}

void KERNEL(multiply)(const Product *p) {
    _Alignas(64) float panel[DEPTH_BLOCK * PANEL];
    for (int64_t i = 0; i < p->rows; i += ROW_BLOCK)
        for (int64_t j = 0; j < p->columns && !(p->lower && j >= i + ROW_BLOCK); j += PANEL)
            for (int64_t k = 0; k < p->depth; k += DEPTH_BLOCK) {
                Tile tile = {.left = corner(p->left, i, k),
                             .panel = panel,
                             .out = p->out + i * p->out_stride + j,
                             .out_stride = p->out_stride,
                             .depth = smaller(DEPTH_BLOCK, p->depth - k),
                             .columns = smaller(PANEL, p->columns - j),
                             .accumulate = p->accumulate || k > 0};
                if (p->packed)
                    tile.panel = p->packed + j * p->depth + k * PANEL;
                else
                    pack_panel(corner(p->right, k, j), tile.depth, tile.columns, panel);
                multiply_panel(tile, smaller(ROW_BLOCK, p->rows - i),
                               p->lower ? j - i : -2 * PANEL);
            }
}
