#include "checks.h"
#include "regression/family.h"

static const double value = 0.3, step = 1e-4;

static double log_likelihood(Family family, double y, double at) {
    return -family_deviance(family, y, family_mean(family, at)) / 2;
}

TEST(each_familys_slope_score_and_weight_are_the_derivatives_that_they_claim) {
    for (const NamedValue *named = CHOICES(FAMILIES); named->name; named++) {
        const Family family = (Family)named->value;
        const double y = 1, mean = family_mean(family, value),
                     above = family_mean(family, value + step),
                     below = family_mean(family, value - step);
        assert_true(family_accepts(family, y, false) && y >= family_traits(family).lowest);
        assert_close(family_mean_slope(family, mean), (above - below) / (2 * step), 1e-7);
        assert_close(
            family_score(family, y, mean),
            (log_likelihood(family, y, value + step) - log_likelihood(family, y, value - step)) /
                (2 * step),
            1e-7);
        /* The score is linear in y, so its expected slope is its slope at y = mean. */
        assert_close(family_weight(family, mean),
                     (family_score(family, mean, below) - family_score(family, mean, above)) /
                         (2 * step),
                     1e-7);
        assert_close(family_flat_value(family, mean, 1000000), value, 1e-5);
    }
}

RUN_TESTS(CASE(each_familys_slope_score_and_weight_are_the_derivatives_that_they_claim))
