#include "linalg/vectors.h"

#include "base/numbers.h"

/* Multiply-adds below which waking a thread costs more than it saves. */
enum { WORK_PER_THREAD_MIN = 1 << 21 };
/* A thread's share of the rows is a multiple of this, and its share of the columns of PANEL. */
enum { ROW_BLOCK = 8 };

float *pack_matrix(Arena *arena, Strided matrix, int64_t depth, int64_t columns) {
    float *packed = NEW(arena, float, round_up(columns, PANEL) * depth);
    if (packed) kernels()->pack(matrix, depth, columns, packed);
    return packed;
}

void mirror_lower(double *matrix, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < i; j++)
            matrix[j * size + i] = matrix[i * size + j];
}

static Product some_rows(Product p, int64_t first, int64_t end) {
    p.rows = smaller(end, p.rows) - first;
    p.left.data += first * p.left.row_stride;
    p.out += first * p.out_stride;
    return p;
}

static Product some_columns(Product p, int64_t first, int64_t end) {
    p.columns = smaller(end, p.columns) - first;
    if (p.packed)
        p.packed += first * p.depth;
    else
        p.right.data += first * p.right.column_stride;
    p.out += first;
    return p;
}

/* The column before which this share of a lower triangle lies, to the nearest panel. */
static int64_t triangle_cut(int64_t size, double share) {
    return share < 1 ? PANEL * llround((double)size * (1 - sqrt(1 - share)) / PANEL) : size;
}

static void multiply_share(Product p, int share, int shares) {
    const bool splits_rows = !p.lower && p.rows > p.columns;
    const int64_t extent = splits_rows ? p.rows : p.columns,
                  size = round_up(divide_up(extent, shares), splits_rows ? ROW_BLOCK : PANEL),
                  first = p.lower ? triangle_cut(extent, (double)share / shares) : share * size,
                  end = p.lower ? triangle_cut(extent, (share + 1.0) / shares) : first + size;
    if (first >= smaller(end, extent)) return;
    p = (splits_rows ? some_rows : some_columns)(p, first, end);
    if (p.lower) p = some_rows(p, first, p.rows);
    kernels()->multiply(&p);
}

void multiply(Product product, int threads) {
    int shares =
        (int)smaller(threads, product.rows * product.columns * product.depth / WORK_PER_THREAD_MIN);
    if (shares <= 1) {
        kernels()->multiply(&product);
        return;
    }
#pragma omp parallel for num_threads(shares)
    for (int share = 0; share < shares; share++)
        multiply_share(product, share, shares);
}
