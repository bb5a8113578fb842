#include "reference.h"
#include "spike/theory/random_network.h"

static void read_vector(const json_t *entry, const char *key, double *vector) {
    for (int i = 0; i < 3; i++)
        vector[i] = item(entry, key, i);
}

TEST(angles_and_saddles_match_the_reference) {
    FOR_EACH_ENTRY ("angle_map")
        assert_relative(angle_after_layer(field(entry, "angle")), field(entry, "g"), CLOSED_FORM);
    FOR_EACH_ENTRY ("rho")
        assert_close(saddle_ratio((int)field(entry, "depth")), field(entry, "rho"), CLOSED_FORM);
}

TEST(the_expected_landscape_matches_the_reference) {
    FOR_EACH_ENTRY ("expected_landscape") {
        const int depth = (int)field(entry, "depth");
        double x[3], truth[3], image[3];
        read_vector(entry, "x", x);
        read_vector(entry, "x_star", truth);
        assert_close(expected_objective(depth, x, truth, 3, image), field(entry, "f_E"),
                     CLOSED_FORM);
        for (int i = 0; i < 3; i++) {
            assert_close(image[i], item(entry, "h_tilde", i), CLOSED_FORM);
            assert_close(exp2(-2 * depth) * dot(x, x, 3) * x[i] - dot(x, image, 3) * image[i],
                         item(entry, "h", i), CLOSED_FORM);
        }
    }
}

TEST(the_expected_layer_product_matches_the_reference) {
    const json_t *entry = reference("wdc_Q");
    double a[3], b[3], product[9];
    read_vector(entry, "x1", a);
    read_vector(entry, "x2", b);
    normalise(a, 3);
    normalise(b, 3);
    expected_layer_product(a, b, 3, product);
    for (size_t i = 0; i < 9; i++) {
        const json_t *row = json_array_get(json_object_get(entry, "Q"), i / 3);
        assert_close(product[i], json_number_value(json_array_get(row, i % 3)), CLOSED_FORM);
    }
}

RUN_TESTS(CASE(angles_and_saddles_match_the_reference),
          CASE(the_expected_landscape_matches_the_reference),
          CASE(the_expected_layer_product_matches_the_reference))
