#include "checks.h"
#include "linalg/lanczos.h"

/* The second-difference matrix, whose eigenvalues crowd at the top and force restarts. */
static planted_status second_difference(void *size, const float *in, int64_t count, float *out) {
    assert_int_equal(count, 1);
    for (int64_t i = 0, n = *(int64_t *)size; i < n; i++)
        out[i] = (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);
    return PLANTED_OK;
}

static Spectrum spectrum(Operator matrix, int count, Precision precision) {
    Spectrum top = {count, .values = NEW(&memory, double, count),
                    .vectors = normals(count * matrix.size)};
    assert_ok(lanczos(&matrix, precision, &top, &memory, &error));
    return top;
}

TEST(top_of_a_known_spectrum) {
    for (int64_t n = 2; n < 300; n = 3 * n + 1)
        for (int pairs = 1; pairs <= smaller(n, 12); pairs += 11) {
            const Spectrum top = spectrum((Operator){n, second_difference, &n}, pairs,
                                          (Precision){1e-3, pairs, .least_steps = 4});
            assert_int_equal(top.converged, pairs);
            for (int k = 0; k < pairs; k++) {
                double angle = M_PI * (k + 1) / (double)(n + 1), along = 0;
                for (int64_t i = 0; i < n; i++)
                    along += top.vectors[k * n + i] * sin(angle * (double)(i + 1)) *
                             sqrt(2 / (double)(n + 1));
                assert_close(top.values[k], 2 * cos(angle), 1e-5);
                assert_close(fabs(along), 1, 1e-4);
            }
        }
}

/* A diagonal matrix: three eigenvalues stand apart, and the others lie in [0, 1). */
static double diagonal_entry(int64_t i, int64_t n) {
    return i < 3 ? 9 - 2 * (double)i : (double)i / (double)n;
}

static planted_status three_spikes(void *size, const float *in, int64_t count, float *out) {
    assert_int_equal(count, 1);
    for (int64_t i = 0, n = *(int64_t *)size; i < n; i++)
        out[i] = (float)(diagonal_entry(i, n) * in[i]);
    return PLANTED_OK;
}

static Spectrum leading(int64_t n, int least_steps, int most_steps) {
    return spectrum((Operator){n, three_spikes, &n}, 4,
                    (Precision){1e-4, 1, least_steps, most_steps});
}

TEST(leading_pairs_that_stand_apart) {
    for (int64_t n = 2; n < 300; n = 3 * n + 1) {
        const Spectrum pairs = leading(n, 12, 30);
        assert_true(pairs.converged > 0);
        assert_int_equal(pairs.count, smaller(n, 4));
        for (int k = 0; k < smaller(n, 3); k++) {
            assert_close(pairs.values[k], diagonal_entry(k, n), 1e-4);
            assert_close(fabsf(pairs.vectors[k * n + k]), 1, 1e-4);
        }
    }
}

TEST(a_short_run_gives_lower_bounds) {
    const Spectrum pairs = leading(200, 2, 2);
    assert_int_equal(pairs.converged, 0);
    assert_int_equal(pairs.count, 2);
    assert_true(pairs.values[0] < 9 && pairs.values[1] < fmin(7, pairs.values[0]));
}

RUN_TESTS(CASE(top_of_a_known_spectrum), CASE(leading_pairs_that_stand_apart),
          CASE(a_short_run_gives_lower_bounds))
