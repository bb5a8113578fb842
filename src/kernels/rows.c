/* Products of a vector with chosen rows of a matrix. */
#include "kernels/entries.h"
#include "kernels/simd.h"

enum { ROWS_AT_ONCE = 8 };

float KERNEL(dot)(const float *a, const float *b, int64_t n) {
    Floats sums[4] = {{0}};
    for (; n >= 4 * LANES; n -= 4 * LANES, a += 4 * LANES, b += 4 * LANES) {
        UNROLL
        for (int v = 0; v < 4; v++)
            sums[v] += load(a + v * LANES) * load(b + v * LANES);
    }
    EACH_VECTOR(n, sums[0] += load_some(a + at, some) * load_some(b + at, some));
    return total((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

void KERNEL(mix)(float *out, float a, const float *x, float b, const float *y, int64_t n) {
    EACH_VECTOR(
        n, store_some(out + at, a * load_some(x + at, some) + b * load_some(y + at, some), some));
}

void KERNEL(multiply_add)(float *out, const float *a, const float *b, const float *c, int64_t n) {
    EACH_VECTOR(n, {
        Floats addend = c ? load_some(c + at, some) : splat(0);
        store_some(out + at, load_some(a + at, some) * load_some(b + at, some) + addend, some);
    });
}

void KERNEL(narrow)(float *out, const double *x, const double *shift, double gain, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        out[i] = (float)((shift ? x[i] - shift[i] : x[i]) * gain);
}

void KERNEL(move_rows)(const Rows *rows, bool add, float *out, int64_t out_stride) {
    const Rows all = *rows;
    for (int64_t i = 0; i < all.count; i++, out += out_stride)
        EACH_VECTOR(all.width, {
            const Floats entries = load_some(all.data + i * all.stride + at, some);
            store_some(out + at, add ? load_some(out + at, some) + entries : entries, some);
        });
}

void KERNEL(scatter_rows)(const Rows *rows, const Scatter *plans, float *scaled, float *sums,
                          int64_t pitch) {
    const Rows all = *rows;
    for (int64_t i = 0; i < all.count; i++) {
        const Scatter plan = plans[i];
        EACH_VECTOR(all.width, {
            const Floats entries = load_some(all.data + i * all.stride + at, some);
            if (scaled) store(scaled + i * pitch + at, plan.scale * entries);
            UNROLL
            for (int k = 0; k < SCATTERED; k++) {
                float *sum = sums + (plan.first + k) * pitch + at;
                store(sum, load(sum) + plan.weights[k] * entries);
            }
        });
    }
}

INLINE const float *picked(const Rows *rows, const int32_t *picks, int64_t i) {
    return rows->data + (picks ? picks[i] : i) * rows->stride;
}

INLINE void dot_group(const Rows *rows, const int32_t *picks, int64_t first, const int count,
                      const float *v, float *out) {
    const int64_t width = rows->width;
    const float *row[ROWS_AT_ONCE];
    Floats sums[ROWS_AT_ONCE];
    UNROLL
    for (int r = 0; r < count; r++) {
        row[r] = picked(rows, picks, first + r);
        sums[r] = splat(0);
    }
    EACH_VECTOR(width, {
        Floats entries = load_some(v + at, some);
        UNROLL
        for (int r = 0; r < count; r++)
            sums[r] += load_some(row[r] + at, some) * entries;
    });
    UNROLL
    for (int r = 0; r + 4 <= count; r += 4)
        store_totals(out + first + r, sums + r);
    UNROLL
    for (int r = count / 4 * 4; r < count; r++)
        out[first + r] = total(sums[r]);
}

void KERNEL(dot_rows)(const Rows *rows, const int32_t *picks, const float *v, float *out) {
    int64_t i = 0;
    for (; i + ROWS_AT_ONCE <= rows->count; i += ROWS_AT_ONCE)
        dot_group(rows, picks, i, ROWS_AT_ONCE, v, out);
    for (; i + 2 <= rows->count; i += 2)
        dot_group(rows, picks, i, 2, v, out);
    if (i < rows->count) dot_group(rows, picks, i, 1, v, out);
}

INLINE void add_group(const Rows *rows, const int32_t *picks, int64_t first, const int count,
                      const bool squares, const float *weights, float *out) {
    const int64_t width = rows->width;
    const float *row[ROWS_AT_ONCE];
    Floats weight[ROWS_AT_ONCE];
    UNROLL
    for (int r = 0; r < count; r++) {
        row[r] = picked(rows, picks, first + r);
        weight[r] = splat(weights[first + r]);
    }
    EACH_VECTOR(width, {
        Floats sum = load_some(out + at, some);
        UNROLL
        for (int r = 0; r < count; r++) {
            const Floats entries = load_some(row[r] + at, some);
            sum += weight[r] * (squares ? entries * entries : entries);
        }
        store_some(out + at, sum, some);
    });
}

INLINE void add_groups(const Rows *rows, const int32_t *picks, const bool squares,
                       const float *weights, float *out) {
    int64_t i = 0;
    for (; i + ROWS_AT_ONCE <= rows->count; i += ROWS_AT_ONCE)
        add_group(rows, picks, i, ROWS_AT_ONCE, squares, weights, out);
    for (; i + 2 <= rows->count; i += 2)
        add_group(rows, picks, i, 2, squares, weights, out);
    if (i < rows->count) add_group(rows, picks, i, 1, squares, weights, out);
}

void KERNEL(add_rows)(const Rows *rows, const int32_t *picks, const float *weights, float *out) {
    add_groups(rows, picks, false, weights, out);
}

void KERNEL(add_squared_rows)(const Rows *rows, const float *weights, float *out) {
    add_groups(rows, NULL, true, weights, out);
}
