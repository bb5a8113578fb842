/* A product that threads share, against the same on one thread. */
#include "checks.h"
#include "linalg/vectors.h"

TEST(threads_fill_a_lower_triangle_with_the_same_bits) {
    static const int64_t sizes[] = {49, 150, 337};
    for (int s = 0; s < COUNT_OF(sizes); s++) {
        const int64_t n = sizes[s], depth = (1 << 24) / (n * n);
        const float *rows = normals(depth * n);
        Product p = {n,
                     n,
                     depth,
                     transposed(rows, n),
                     by_rows(rows, n),
                     .out = NEW(&memory, float, n *n),
                     .out_stride = n,
                     .accumulate = true,
                     .lower = true};
        const float *alone = p.out;
        multiply(p, 1);
        for (int threads = 2; threads < 8; threads += 2) {
            p.out = NEW(&memory, float, n *n);
            multiply(p, threads);
            for (int64_t i = 0; i < n; i++)
                assert_memory_equal(p.out + i * n, alone + i * n, (size_t)(i + 1) * sizeof(float));
        }
    }
}

RUN_TESTS(CASE(threads_fill_a_lower_triangle_with_the_same_bits))
