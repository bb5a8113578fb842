#include "reference.h"
#include "sgd/link_profile.h"

static Link parsed(const char *text, int64_t dim) {
    Link link;
    assert_ok(link_parse(text, dim, &link, &error));
    return link;
}

TEST(values_and_exact_slopes) {
    const double t = 0.7;
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"linear", t},
        {"square", t * t},
        {"sign(t) - 2*sign(t-1)", 3},
        {"erf", erf(t)},
        {"softplus", log1p(exp(t))},
        {"sigmoid", 1 / (1 + exp(-t))},
        {"hermite4", (pow(t, 4) - 6 * t * t + 3) / sqrt(24)},
        {"hermite:1,0,-2", 1 - sqrt(2) * (t * t - 1)},
        {"-t^2", -t * t},
        {"2^3^t", pow(2, pow(3, t))},
        {"(t-1)**-(1+2)", pow(t - 1, -3)},
        {"1 - t - 8/t/2", 1 - t - 4 / t},
        {"sin(pi*t)*sqrt(t) + log(abs(-t))/exp(cos(t)) + relu(tanh(t))",
         sin(M_PI * t) * sqrt(t) + log(t) / exp(cos(t)) + tanh(t)},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Link link = parsed(cases[i].text, 10);
        double slope = 0,
               difference =
                   (link_at(&link, t + 1e-6, NULL) - link_at(&link, t - 1e-6, NULL)) / 2e-6;
        assert_close(link_at(&link, t, &slope), cases[i].value, 1e-12);
        assert_close(slope, difference, 1e-7 * (1 + fabs(difference)));
    }
}

TEST(mistakes_are_named) {
    static const char *const cases[][2] = {{"0,5*t", "with a point"},
                                           {"3t", "operator"},
                                           {"x^2", "'x' is unknown"},
                                           {"(t", "')'"},
                                           {"2+2", "depend on t"},
                                           {"hermite99", "degree"},
                                           {"hermite:1,,2", "c1"},
                                           {"", "at the end"},
                                           {"((((((((((((t))))))))))))", "nests"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Link link;
        assert_int_equal(link_parse(cases[i][0], 10, &link, &error), PLANTED_BAD_CALL);
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

TEST(a_teacher_takes_several_indices) {
    Link link;
    int indices = 0;
    assert_ok(teacher_parse("z1 + z1*z3^2", &link, &indices, &error));
    assert_int_equal(indices, 3);
    assert_close(teacher_at(&link, (const double[]){2, 100, -3}), 20, 0);
    assert_int_equal(teacher_parse("z9", &link, &indices, &error), PLANTED_BAD_CALL);
    assert_int_equal(link_parse("t*z2", 10, &link, &error), PLANTED_BAD_CALL);
}

TEST(gegenbauer_links_match_the_reference) {
    FOR_EACH_ENTRY ("gegenbauer_values") {
        double j = field(entry, "j"), d = field(entry, "d");
        if (j < 1 || j > LINK_DEGREE_MAX) continue;
        Link link = parsed(arena_print(&memory, "gegenbauer%.0f", j), (int64_t)d);
        double log_count = log((2 * j + d - 2) / j) + lgamma(j + d - 2) - lgamma(j) - lgamma(d - 1);
        assert_close(link_at(&link, sqrt(d) * field(entry, "t"), NULL) / exp(log_count / 2),
                     field(entry, "P"), 1e-8);
    }
}

TEST(information_exponents_depend_on_the_law) {
    static const struct {
        const char *link, *law;
        int exponent;
    } cases[] = {
        {"relu", "gaussian", 1},        {"abs(t - 0.3)", "cube", 1}, {"abs", "ball", 2},
        {"t^3-3*t", "gaussian", 3},     {"hermite7", "laplace", 7},  {"gegenbauer4", "sphere", 4},
        {"gegenbauer4", "gaussian", 2}, {"hermite3", "sphere", 1},   {"hermite3", "student:12", 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Link link = parsed(cases[i].link, 50);
        Law law;
        assert_ok(law_parse(cases[i].law, 50, &law, &error));
        const LinkProfile profile = profile_link(&(Labels){.link = &link}, NULL, &law);
        assert_int_equal(profile.information_exponent, cases[i].exponent);
    }
}

TEST(critical_step_of_hermite3) {
    Link link = parsed("hermite3", 20);
    const LinkProfile profile = profile_link(&(Labels){.link = &link}, NULL, &(Law){.dim = 20});
    assert_close(profile.critical_step, 3.0 / (135 * 20), 1e-13);
}

RUN_TESTS(CASE(values_and_exact_slopes), CASE(mistakes_are_named),
          CASE(a_teacher_takes_several_indices), CASE(gegenbauer_links_match_the_reference),
          CASE(information_exponents_depend_on_the_law), CASE(critical_step_of_hermite3))
