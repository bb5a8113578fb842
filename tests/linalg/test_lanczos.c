#include "checks.h"
#include "linalg/lanczos.h"

/* The second-difference matrix, whose eigenvalues crowd at the top and force restarts. */
static planted_status second_difference(void *size, const float *in, float *out) {
    for (int64_t i = 0, n = *(int64_t *)size; i < n; i++)
        out[i] = (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);
    return PLANTED_OK;
}

TEST(top_of_a_known_spectrum) {
    for (int64_t n = 2; n < 300; n = 3 * n + 1) {
        Spectrum top = {.vector = normals(n)};
        assert_ok(lanczos(&(Operator){n, second_difference, &n}, (Precision){1e-3, 4}, &top,
                          &memory, &error));
        double angle = M_PI / (double)(n + 1), along = 0;
        for (int64_t i = 0; i < n; i++)
            along += top.vector[i] * sin(angle * (double)(i + 1)) * sqrt(2 / (double)(n + 1));
        assert_true(top.converged);
        assert_close(top.first, 2 * cos(angle), 1e-5);
        assert_close(top.second, 2 * cos(2 * angle), 2e-3);
        assert_close(fabs(along), 1, 1e-4);
    }
}

RUN_TESTS(CASE(top_of_a_known_spectrum))
