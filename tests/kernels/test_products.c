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
    const float *weights = rows.count % 4 == 1 ? NULL : normals(rows.count);
    kernel->gram_pass(&rows, mean, weights, v, vectors, out);
    for (int64_t i = 0; i < rows.count; i++) {
        for (int64_t j = 0; j < n; j++)
            row[j] = rows.data[i * rows.stride + j] - (mean ? mean[j] : 0);
        for (int64_t j = 0; j < vectors * n; j++)
            wanted[j] += (weights ? weights[i] : 1) * plain_dot(row, v + j / n * n, n) * row[j % n];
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

TEST(lower_products_fill_the_lower_triangle) {
    static const int64_t sizes[] = {1, 17, 50, 100, 300};
    FOR_EACH_KERNEL
    for (int s = 0; s < COUNT_OF(sizes); s++) {
        const int64_t n = sizes[s], depth = 9;
        const float *a = normals(n * depth), *b = normals(n * depth);
        float *out = NEW(&memory, float, n *n);
        kernel->multiply(&(Product){n, n, depth, by_rows(a, depth), transposed(b, depth),
                                    .out = out, .out_stride = n, .lower = true});
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j <= i; j++)
                assert_close(out[i * n + j], plain_dot(a + i * depth, b + j * depth, depth), 1e-4);
    }
}

TEST(correlations) {
    static const int32_t offsets[] = {3, -2, 0, 40, 7};
    const int64_t depth = COUNT_OF(offsets), stride = 160;
    FOR_EACH_KERNEL
    for (int64_t rows = 1; rows < 20; rows++) {
        const Correlation c = {rows,
                               widths[rows % COUNT_OF(widths)],
                               depth,
                               normals(rows * depth),
                               normals(200) + 2,
                               offsets,
                               NEW(&memory, float, rows *stride),
                               stride,
                               .width = rows,
                               .pitch = rows + rows % 3 * 9};
        kernel->correlate(&c);
        for (int64_t at = 0; at < rows * c.columns; at++) {
            const int64_t i = at / c.columns, j = at % c.columns, first = i - i % FILTER_BLOCK;
            double sum = 0;
            for (int64_t k = 0; k < depth; k++)
                sum +=
                    c.weights[first * depth + k * smaller(FILTER_BLOCK, rows - first) + i - first] *
                    c.in[offsets[k] + j];
            if (j % c.pitch < c.width) assert_close(c.out[i * stride + j], sum, 1e-5);
        }
    }
}

TEST(autocorrelations) {
    FOR_EACH_KERNEL
    for (int w = 0; w < COUNT_OF(widths); w++) {
        const int64_t n = widths[w];
        float *row = NEW(&memory, float, LAG_MARGIN + n + LAG_MARGIN) + LAG_MARGIN,
              products[SUCCESSIVE_LAGS];
        kernel->autocorrelate(COPY(row, normals(n), n), n, products);
        for (int lag = 1; lag <= SUCCESSIVE_LAGS; lag++)
            assert_close(products[lag - 1], plain_dot(row, row - lag, n), 1e-4);
    }
}

TEST(squared_rows) {
    const int64_t count = 11;
    FOR_EACH_KERNEL
    for (int w = 0; w < COUNT_OF(widths); w++) {
        const int64_t n = widths[w];
        const float *matrix = normals(count * n), *weights = normals(count), *before = normals(n);
        float *sums = CLONE(&memory, float, before, n);
        kernel->add_squared_rows(&(Rows){matrix, count, n, n}, weights, sums);
        for (int64_t j = 0; j < n; j++) {
            double wanted = before[j];
            for (int64_t i = 0; i < count; i++)
                wanted += weights[i] * square(matrix[i * n + j]);
            assert_close(sums[j], wanted, 1e-4);
        }
    }
}

TEST(entry_by_entry) {
    FOR_EACH_KERNEL
    for (int w = 0; w < COUNT_OF(widths); w++) {
        const int64_t n = widths[w];
        const float *a = normals(2 * n), *b = a + n;
        float *out = NEW(&memory, float, 2 * n + 2), *narrowed = NEW(&memory, float, n);
        double *wide = NEW(&memory, double, 2 * n);
        widen(wide, a, 2 * n);
        kernel->narrow(narrowed, wide, wide + n, 3, n);
        kernel->move_rows(&(Rows){a, 2, n, n}, false, out, n + 1);
        kernel->move_rows(&(Rows){a, 2, n, n}, true, out, n + 1);
        kernel->multiply_add(out, a, b, out, n);
        for (int64_t j = 0; j < n; j++) {
            assert_close(narrowed[j], 3 * (a[j] - b[j]), 1e-5);
            assert_close(out[j], a[j] * (b[j] + 2), 1e-5);
            assert_close(out[n + 1 + j], 2 * b[j], 0);
        }
        assert_true(out[n] == 0);
    }
}

TEST(scattered_rows) {
    static const Scatter plans[] = {{2, {1, 2, 3, 4}, 0}, {-1, {5, 6, 7, 8}, 1}};
    FOR_EACH_KERNEL
    for (int w = 0; w < COUNT_OF(widths); w++) {
        const int64_t n = widths[w], pitch = round_up(n, 16);
        const float *a = normals(2 * n), *b = a + n;
        float *scaled = NEW(&memory, float, 2 * pitch), *sums = NEW(&memory, float, 5 * pitch);
        kernel->scatter_rows(&(Rows){a, 2, n, n}, plans, scaled, sums, pitch);
        for (int64_t j = 0; j < n; j++) {
            assert_true(scaled[j] == 2 * a[j] && scaled[pitch + j] == -b[j]);
            for (int k = 0; k < 5; k++)
                assert_close(sums[k * pitch + j],
                             (k < 4) * (k + 1.0) * a[j] + (k > 0) * (k + 4.0) * b[j], 1e-5);
        }
    }
}

RUN_TESTS(CASE(lower_products_fill_the_lower_triangle), CASE(correlations), CASE(autocorrelations),
          CASE(squared_rows), CASE(entry_by_entry), CASE(scattered_rows), CASE(matrix_products),
          CASE(vectors_and_picked_rows), CASE(data_passes))
