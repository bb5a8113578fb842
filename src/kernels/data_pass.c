/* Single passes over a data matrix. The mean is taken off in registers, before any product, so a
 * large offset does not cancel and the data need no centred copy. */
#include "kernels/entries.h"
#include "kernels/simd.h"

enum { GROUP = 4, VECTORS_MAX = 2 };

INLINE int64_t group_count(const Rows *rows) {
    return (rows->count + GROUP - 1) / GROUP;
}

/* A group takes one row from each of GROUP equal runs, so memory sees a few long streams that its
 * prefetcher can follow. Returns how many of the rows exist; the rest point at `absent`. */
INLINE int point_at_group(const Rows *rows, int64_t number, const float *absent,
                          const float **group) {
    int present = 0;
    UNROLL
    for (int r = 0; r < GROUP; r++) {
        int64_t row = r * group_count(rows) + number;
        group[r] = row < rows->count ? rows->data + row * rows->stride : absent;
        present += row < rows->count;
    }
    return present;
}

/* Each group of rows is used twice while it is in cache: for its dot products, and then to be
 * added in. Merging the two loops, or prefetching by hand, disturbs the hardware's prefetcher. */
INLINE void gram_pass(const Rows *rows, const float *mean, const float *weights, const float *v,
                      const int vectors, float *out) {
    const int64_t n = rows->width;
    for (int64_t number = 0; number < group_count(rows); number++) {
        const float *group[GROUP];
        int present = point_at_group(rows, number, rows->data, group);
        float shares[GROUP];
        UNROLL
        for (int r = 0; r < GROUP; r++)
            shares[r] = r >= present ? 0 : weights ? weights[r * group_count(rows) + number] : 1;
        Floats scores[VECTORS_MAX][GROUP] = {{{0}}};
        EACH_VECTOR(n, {
            Floats center = mean ? load_some(mean + at, some) : splat(0);
            UNROLL
            for (int b = 0; b < vectors; b++) {
                Floats entries = load_some(v + b * n + at, some);
                UNROLL
                for (int r = 0; r < GROUP; r++)
                    scores[b][r] += (load_some(group[r] + at, some) - center) * entries;
            }
        });
        UNROLL
        for (int b = 0; b < vectors; b++) {
            UNROLL
            for (int r = 0; r < GROUP; r++)
                scores[b][r] = splat(shares[r] * total(scores[b][r]));
        }
        EACH_VECTOR(n, {
            Floats center = mean ? load_some(mean + at, some) : splat(0), entries[GROUP];
            UNROLL
            for (int r = 0; r < GROUP; r++)
                entries[r] = load_some(group[r] + at, some) - center;
            UNROLL
            for (int b = 0; b < vectors; b++) {
                Floats image = load_some(out + b * n + at, some);
                UNROLL
                for (int r = 0; r < GROUP; r++)
                    image += entries[r] * scores[b][r];
                store_some(out + b * n + at, image, some);
            }
        });
    }
}

void KERNEL(gram_pass)(const Rows *rows, const float *mean, const float *weights, const float *v,
                       int vectors, float *out) {
    if (mean && vectors == 1)
        gram_pass(rows, mean, weights, v, 1, out);
    else if (mean)
        gram_pass(rows, mean, weights, v, 2, out);
    else if (vectors == 1)
        gram_pass(rows, NULL, weights, v, 1, out);
    else
        gram_pass(rows, NULL, weights, v, 2, out);
}

void KERNEL(column_moments)(const Rows *rows, const float *shift, float scale, float *sums,
                            float *squares) {
    const int64_t n = rows->width;
    for (int64_t number = 0; number < group_count(rows); number++) {
        const float *group[GROUP];
        point_at_group(rows, number, shift, group);
        EACH_VECTOR(n, {
            Floats center = load_some(shift + at, some);
            Floats sum = load_some(sums + at, some), energy = load_some(squares + at, some);
            UNROLL
            for (int r = 0; r < GROUP; r++) {

                Floats entries = (load_some(group[r] + at, some) - center) * scale;
                sum += entries;
                energy += entries * entries;
            }
            store_some(sums + at, sum, some);
            store_some(squares + at, energy, some);
        });
    }
}
