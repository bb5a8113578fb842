/* The linear kernels against plain loops, at sizes that reach every remainder. */
#include "checks.h"

static const int64_t widths[] = {1, 3, 16, 17, 49, 100, 131};

static void check_product(const Kernels *kernel, int64_t rows, int64_t columns, int64_t depth,
                          int variant) {
    const bool flipped = variant & 1, packs = variant & 2, adds = variant & 4;
    const float *a = normals(rows * depth), *b = normals(depth * columns),
                *before = normals(rows * (columns + 1));
    Product p = {rows,
                 columns,
                 depth,
                 flipped ? transposed(a, rows) : by_rows(a, depth),
                 flipped ? transposed(b, depth) : by_rows(b, columns),
                 .out = CLONE(&memory, float, before, rows *(columns + 1)),
                 .out_stride = columns + 1,
                 .accumulate = adds};
    if (packs) {
        float *packed = NEW(&memory, float, round_up(columns, PANEL) * depth);
        kernel->pack(p.right, depth, columns, packed);
        p.packed = packed;
    }
    kernel->multiply(&p);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j <= columns; j++) { /* the last column is a guard */
            double sum = adds || j == columns ? before[i * (columns + 1) + j] : 0;
            for (int64_t k = 0; k < depth && j < columns; k++)
                sum += (double)a[flipped ? k * rows + i : i * depth + k] *
                       b[flipped ? j * depth + k : k * columns + j];
            assert_close(p.out[i * (columns + 1) + j], sum, 2e-4);
        }
}

TEST(matrix_products) {
    FOR_EACH_KERNEL
    for (int i = 0; i < COUNT_OF(widths); i++)
        for (int variant = 0; variant < 8; variant++)
            check_product(kernel, variant == 3 ? 271 : 15, widths[i],
                          widths[(i + variant) % COUNT_OF(widths)], variant);
}

TEST(vectors_and_picked_rows) {
    static const int32_t picks[] = {12, 0, 3, 3, 7, 1, 9, 10, 2, 5, 11};
    const int count = COUNT_OF(picks);
    FOR_EACH_KERNEL
    for (int w = 0; w < COUNT_OF(widths); w++) {
        const int64_t n = widths[w];
        const float *matrix = normals(13 * (n + 2)), *v = normals(n), *weights = normals(count);
        float dots[COUNT_OF(picks)], *sum = NEW(&memory, float, n + 1);
        Rows rows = {matrix, count, n, n + 2};
        assert_close(kernel->dot(matrix, v, n), plain_dot(matrix, v, n), 1e-4);
        kernel->dot_rows(&rows, picks, v, dots);
        for (int i = 0; i < count; i++)
            assert_close(dots[i], plain_dot(matrix + picks[i] * (n + 2), v, n), 1e-4);
        kernel->mix(sum, 2, v, -3, matrix, n);
        kernel->add_rows(&rows, picks, weights, sum);
        for (int64_t j = 0; j < n; j++) {
            double wanted = 2 * v[j] - 3 * matrix[j];
            for (int i = 0; i < count; i++)
                wanted += weights[i] * matrix[picks[i] * (n + 2) + j];
            assert_close(sum[j], wanted, 1e-4);
        }
        assert_true(sum[n] == 0);
    }
}

static void check_gram(const Kernels *kernel, Rows rows, const float *mean, int vectors) {
    const int64_t n = rows.width;
    const float *v = normals(vectors * n);
    float *out = NEW(&memory, float, vectors *n), *row = NEW(&memory, float, n);
    double *wanted = NEW(&memory, double, vectors *n);
    kernel->gram_pass(&rows, mean, v, vectors, out);
    for (int64_t i = 0; i < rows.count; i++) {
        for (int64_t j = 0; j < n; j++)
            row[j] = rows.data[i * rows.stride + j] - (mean ? mean[j] : 0);
        for (int64_t j = 0; j < vectors * n; j++)
            wanted[j] += plain_dot(row, v + j / n * n, n) * row[j % n];
    }
    for (int64_t j = 0; j < vectors * n; j++)
        assert_close(out[j], wanted[j], 1e-3);
}

TEST(data_passes) {
    FOR_EACH_KERNEL
    for (int w = 0; w < COUNT_OF(widths); w++) {
        const int64_t n = widths[w], count = 1 + 2 * w;
        const Rows rows = {normals(count * (n + 1)), count, n, n + 1};
        const float *mean = normals(n);
        for (int variant = 0; variant < 4; variant++)
            check_gram(kernel, rows, variant < 2 ? mean : NULL, 1 + variant % 2);
        float *sums = NEW(&memory, float, n), *squares = NEW(&memory, float, n);
        kernel->column_moments(&rows, mean, 0.5f, sums, squares);
        for (int64_t j = 0; j < n; j++) {
            double sum = 0, energy = 0;
            for (int64_t i = 0; i < count; i++) {
                sum += (rows.data[i * (n + 1) + j] - mean[j]) / 2;
                energy += square((rows.data[i * (n + 1) + j] - mean[j]) / 2);
            }
            assert_close(sums[j], sum, 1e-4);
            assert_close(squares[j], energy, 1e-4);
        }
    }
}

RUN_TESTS(CASE(matrix_products), CASE(vectors_and_picked_rows), CASE(data_passes))
