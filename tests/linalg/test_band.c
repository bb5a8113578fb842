#include "checks.h"
#include "linalg/band.h"
#include "linalg/dense.h"

TEST(band_inverse_matches_a_dense_one) {
    enum { SIZE = 9 };
    Band band = {.size = SIZE};
    double dense[SIZE * SIZE] = {0}, inverse[SIZE * SIZE] = {0};
    const float *entries = normals(SIZE * BAND);
    for (int i = 0; i < SIZE; i++) {
        inverse[i * SIZE + i] = 1;
        for (int k = 0; k < BAND && i + k < SIZE; k++)
            dense[i * SIZE + i + k] = dense[(i + k) * SIZE + i] = band.at[i][k] =
                entries[i * BAND + k] + (k ? 0.0 : 9.0);
    }
    assert_true(cholesky(dense, SIZE) && band_factor(&band));
    cholesky_solve(dense, SIZE, inverse, SIZE);
    const Band found = band_inverse(&band);
    for (int i = 0; i < SIZE; i++)
        for (int k = 0; k < BAND && i + k < SIZE; k++)
            assert_close(found.at[i][k], inverse[i * SIZE + i + k], 1e-14);
}

RUN_TESTS(CASE(band_inverse_matches_a_dense_one))
