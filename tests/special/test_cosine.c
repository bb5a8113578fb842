#include "checks.h"
#include "special/cosine.h"

/* The definition, for one coefficient. */
static double coefficient(const Shape *shape, const float *array, int64_t frequency) {
    double sum = 0;
    for (int64_t place = 0; place < shape_size(shape); place++) {
        double term = array[place];
        for (int axis = 0; axis < shape->axes; axis++) {
            const int64_t m = shape->extent[axis], stride = shape_size_from(shape, axis + 1),
                          j = place / stride % m, k = frequency / stride % m;
            term *= sqrt((k ? 2 : 1) / (double)m) *
                    cos(M_PI * ((double)j + 0.5) * (double)k / (double)m);
        }
        sum += term;
    }
    return sum;
}

/* Axes above 1024 take the Fourier transform. */
TEST(the_transform_is_its_definition_and_can_be_undone) {
    enum { ARRAYS = 3 };
    static const Shape shapes[] = {{1, {1}},       {1, {2}},      {1, {37}},   {2, {5, 8}},
                                   {3, {3, 1, 7}}, {1, {1024}},   {1, {1025}}, {1, {2048}},
                                   {2, {1031, 2}}, {2, {2, 1031}}};
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        const int64_t n = shape_size(shape);
        const float *before = normals(ARRAYS * n);
        float *arrays = CLONE(&memory, float, before, ARRAYS *n);
        assert_ok(cosine_transform(shape, TO_COSINES, arrays, ARRAYS, &memory, &error));
        for (int64_t i = 0; i < ARRAYS * n; i += 1 + n / 40)
            assert_close(arrays[i], coefficient(shape, before + i / n * n, i % n), 2e-5);
        assert_ok(cosine_transform(shape, FROM_COSINES, arrays, ARRAYS, &memory, &error));
        for (int64_t i = 0; i < ARRAYS * n; i++)
            assert_close(arrays[i], before[i], 2e-5);
    }
}

RUN_TESTS(CASE(the_transform_is_its_definition_and_can_be_undone))
