#include "checks.h"
#include "spike/fitted/patches.h"

static const Shape shapes[] = {{1, {17}}, {1, {100}}, {2, {28, 28}}, {2, {3, 50}}, {3, {9, 12, 3}}};

static Patches patches_without_cell_five(const Shape *shape) {
    float *active = NEW(&memory, float, shape_size(shape));
    for (int64_t j = 0; j < shape_size(shape); j++)
        active[j] = j == 5 ? 0.0f : 1.0f;
    Patches patches;
    assert_ok(patches_create(&memory, shape, active, &patches, &error));
    return patches;
}

TEST(the_transpose_undoes_the_transform) {
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        const Patches patches = patches_without_cell_five(shapes + s);
        const float *row = normals(patches.length);
        float *coefficients = NEW(&memory, float, patches.total),
              *work = NEW(&memory, float, patches.total),
              *back = NEW(&memory, float, patches.length);
        patches_analyse(&patches, row, coefficients, work);
        patches_add(&patches, coefficients, 2, back, work);
        for (int64_t j = 0; j < patches.length; j++)
            assert_close(back[j], j == 5 ? 0 : 2 * row[j], 1e-5);
    }
}

TEST(variances_are_the_summed_squares_of_each_cells_coefficients) {
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        const Patches patches = patches_without_cell_five(shapes + s);
        float *coefficients = NEW(&memory, float, patches.total),
              *work = NEW(&memory, float, patches.total),
              *cell = NEW(&memory, float, patches.length);
        double *sums = NEW(&memory, double, patches.total);
        for (int64_t j = 0; j < patches.length; j++) {
            ZERO(cell, patches.length);
            cell[j] = 1;
            patches_analyse(&patches, cell, coefficients, work);
            for (int64_t c = 0; c < patches.total; c++)
                sums[c] += square(coefficients[c]);
        }
        patches_variances(&patches, NULL, coefficients);
        for (int64_t c = 0; c < patches.total; c++)
            assert_close(coefficients[c], sums[c], 1e-6);
    }
}

RUN_TESTS(CASE(the_transpose_undoes_the_transform),
          CASE(variances_are_the_summed_squares_of_each_cells_coefficients))
