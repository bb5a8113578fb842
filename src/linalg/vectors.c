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

static void multiply_share(Product p, int share, int shares) {
    bool split_rows = p.rows > p.columns;
    int64_t extent = split_rows ? p.rows : p.columns;
    int64_t size = round_up(divide_up(extent, shares), split_rows ? ROW_BLOCK : PANEL),
            first = share * size;
    if (first >= extent) return;
    if (split_rows) {
        p.rows = smaller(size, extent - first);
        p.left.data += first * p.left.row_stride;
        p.out += first * p.out_stride;
    } else {
        p.columns = smaller(size, extent - first);
        if (p.packed)
            p.packed += first * p.depth;
        else
            p.right.data += first * p.right.column_stride;
        p.out += first;
    }
    kernels()->multiply(&p);
}

void multiply(Product product, int threads) {
    int shares =
        (int)smaller(threads, product.rows * product.columns * product.depth / WORK_PER_THREAD_MIN);
    if (shares <= 1 || product.lower) {
        kernels()->multiply(&product);
        return;
    }
#pragma omp parallel for num_threads(shares)
    for (int share = 0; share < shares; share++)
        multiply_share(product, share, shares);
}
