/* Single passes over a data matrix. The mean is taken off in registers, before any product, so a
 * large offset does not cancel and the data need no centred copy. */
#include "kernels/entries.h"
#include "kernels/simd.h"

enum { GROUP = 4, VECTORS_MAX = 2, PREFETCH_AHEAD = 256 };

/* Rows past either end are `absent`: the row that the shift turns into zeros. */
INLINE void point_at_group(const Rows *rows, int64_t first, const float *absent,
                           const float **group) {
    UNROLL
    for (int r = 0; r < GROUP; r++) {
        bool inside = first + r >= 0 && first + r < rows->count;
        group[r] = inside ? rows->data + (first + r) * rows->stride : absent;
    }
}

/* One loop takes the dot products of a fresh group of rows and adds in the group before it, which
 * is still in cache. Memory therefore never waits for the second half of the work. */
INLINE void gram_pass(const Rows *rows, const float *mean, const float *v, const int vectors,
                      float *out) {
    const int64_t n = rows->width;
    Floats scores[VECTORS_MAX][GROUP] = {{{0}}};
    for (int64_t first = 0; first < rows->count + GROUP; first += GROUP) {
        const float *fresh[GROUP], *cached[GROUP];
        point_at_group(rows, first, mean, fresh);
        point_at_group(rows, first - GROUP, mean, cached);
        Floats sums[VECTORS_MAX][GROUP] = {{{0}}};
        EACH_VECTOR(n, {
            Floats center = load_some(mean + at, some), entries[VECTORS_MAX], image[VECTORS_MAX];
            UNROLL
            for (int b = 0; b < vectors; b++) {
                entries[b] = load_some(v + b * n + at, some);
                image[b] = load_some(out + b * n + at, some);
            }
            UNROLL
            for (int r = 0; r < GROUP; r++) {
                __builtin_prefetch(fresh[r] + at + PREFETCH_AHEAD);
                Floats ahead = load_some(fresh[r] + at, some) - center;
                Floats behind = load_some(cached[r] + at, some) - center;
                UNROLL
                for (int b = 0; b < vectors; b++) {
                    sums[b][r] += ahead * entries[b];
                    image[b] += behind * scores[b][r];
                }
            }
            UNROLL
            for (int b = 0; b < vectors; b++)
                store_some(out + b * n + at, image[b], some);
        });
        UNROLL
        for (int b = 0; b < vectors; b++) {
            UNROLL
            for (int r = 0; r < GROUP; r++)
                scores[b][r] = splat(total(sums[b][r]));
        }
    }
}

void KERNEL(gram_pass)(const Rows *rows, const float *mean, const float *v, int vectors,
                       float *out) {
    if (vectors == 1)
        gram_pass(rows, mean, v, 1, out);
    else
        gram_pass(rows, mean, v, 2, out);
}

void KERNEL(column_moments)(const Rows *rows, const float *shift, float scale, float *sums,
                            float *squares) {
    const int64_t n = rows->width;
    for (int64_t first = 0; first < rows->count; first += GROUP) {
        const float *group[GROUP];
        point_at_group(rows, first, shift, group);
        EACH_VECTOR(n, {
            Floats center = load_some(shift + at, some);
            Floats sum = load_some(sums + at, some), energy = load_some(squares + at, some);
            UNROLL
            for (int r = 0; r < GROUP; r++) {
                __builtin_prefetch(group[r] + at + PREFETCH_AHEAD);
                Floats entries = (load_some(group[r] + at, some) - center) * scale;
                sum += entries;
                energy += entries * entries;
            }
            store_some(sums + at, sum, some);
            store_some(squares + at, energy, some);
        });
    }
}
