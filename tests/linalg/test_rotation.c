#include "checks.h"
#include "linalg/dense.h"
#include "linalg/rotation.h"

enum { COUNT = 4, LENGTH = 40 };

/* Row i has entries only at the places i, i + COUNT, ... The first three are then mixed. */
TEST(quartimax_undoes_a_mixing_of_disjoint_rows) {
    const float *entries = normals(LENGTH);
    double mixing[3 * 3], rotation[COUNT * COUNT];
    float rows[COUNT * LENGTH] = {0}, mixed[COUNT * LENGTH];
    widen(mixing, normals(3 * 3), 3 * 3);
    assert_ok(nearest_orthogonal(mixing, 3, &error));
    for (int j = 0; j < LENGTH; j++)
        for (int i = 0; i < COUNT; i++)
            rows[i * LENGTH + j] =
                entries[j] *
                (float)(i < 3 && j % COUNT < 3 ? mixing[i * 3 + j % COUNT] : i == j % COUNT);
    COPY(mixed, rows, COUNT * LENGTH);
    quartimax(rows, COUNT, LENGTH, (bool[]){true, true, true, false}, rotation);
    assert_close(rotation[COUNT * COUNT - 1], 1, 0);
    for (int j = 0; j < LENGTH; j++) {
        double largest = 0;
        for (int i = 0; i < COUNT; i++) {
            double turned = 0;
            for (int l = 0; l < COUNT; l++)
                turned += rotation[i * COUNT + l] * mixed[l * LENGTH + j];
            assert_close(rows[i * LENGTH + j], turned, 1e-5);
            largest = fabs(turned) > largest ? fabs(turned) : largest;
        }
        assert_close(largest, fabsf(entries[j]), 1e-4);
    }
}

/* A turn times a positive definite matrix has that turn as its polar factor. */
TEST(the_nearest_orthogonal_matrix_is_the_polar_factor) {
    const double turn[] = {0.6, -0.8, 0.8, 0.6}, stretch[] = {3, 1, 1, 2};
    double product[4];
    matrix_product(2, 2, 2, 1, turn, AS_IS, stretch, AS_IS, 0, product);
    assert_ok(nearest_orthogonal(product, 2, &error));
    for (int i = 0; i < 4; i++)
        assert_close(product[i], turn[i], 1e-12);
}

RUN_TESTS(CASE(quartimax_undoes_a_mixing_of_disjoint_rows),
          CASE(the_nearest_orthogonal_matrix_is_the_polar_factor))
