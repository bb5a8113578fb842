#include "base/text.h"
#include "reference.h"
#include "sgd/theory/population.h"

static const char *text_field(const json_t *entry, const char *key) {
    return json_string_value(json_object_get(entry, key));
}

/* The reference's names for links, in our notation. */
static Link link_called(const char *name, int64_t dim) {
    static const char *const ours[] = {"hermite3", "hermite:0,0,0.5,-0.5,-0.5,0.5", "gegenbauer2",
                                       "gegenbauer4", "sign"};
    const int at = text_choice(
        "h3|(h2-h3-h4+h5)/2|sqrt(N(2,d)) P_2,d(x/sqrt d)|sqrt(N(4,d)) P_4,d(x/sqrt d)|sign", name);
    Link link;
    assert_ok(link_parse(at < 0 ? name : ours[at], dim, &link, &error));
    return link;
}

static const Population *population_of(const char *name, const char *inputs, int64_t dim) {
    static planted_result result;
    Population *population = NEW(&memory, Population, 1);
    const Link link = link_called(name, dim);
    Law law;
    assert_ok(law_parse(inputs, dim, &law, &error));
    assert_ok(population_create(&(Job){.error = &error, .result = &result, .scratch = &memory},
                                &(Labels){.link = &link}, NULL, &law, population));
    return population;
}

TEST(hermite_spectra_match_the_reference) {
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (reference("hermite_coefficients"), name, entry) {
        const Link link = link_called(name, 10);
        double expansion[14];
        assert_true(expand_link(&(Labels){.link = &link}, 1, (Marginal){INFINITY}, 12, expansion));
        for (int j = 0; j <= 12; j++)
            assert_close(expansion[j], item(entry, "c", j), QUADRATURE);
        assert_close(expansion[13], field(entry, "norm2"), QUADRATURE);
        const LinkProfile profile =
            profile_link(&(Labels){.link = &link}, NULL, &(Law){.kind = LAW_GAUSSIAN, .dim = 10});
        assert_int_equal(profile.information_exponent, (int)field(entry, "information_exponent"));
    }
}

TEST(gegenbauer_spectra_match_the_reference) {
    FOR_EACH_ENTRY ("beta_sphere") {
        const Population *p =
            population_of(text_field(entry, "link"), "sphere", (int64_t)field(entry, "d"));
        for (int j = 0; j <= 12; j++)
            assert_close(p->beta[j], item(entry, "beta", j), QUADRATURE);
        assert_close(p->energy, field(entry, "norm2"), QUADRATURE);
    }
    FOR_EACH_ENTRY ("beta_gaussian_h3") {
        const Population *p = population_of("h3", "gaussian", (int64_t)field(entry, "d"));
        for (int j = 0; j <= 12; j++)
            assert_close(p->beta[j],
                         j == 1   ? field(entry, "beta1")
                         : j == 3 ? field(entry, "beta3")
                                  : 0,
                         QUADRATURE);
    }
}

/* Checks the entries whose law is described by a text that starts with `described`. */
static void check_losses(const char *described, const char *inputs, int64_t dim) {
    const Population *p = NULL;
    const char *link = NULL;
    FOR_EACH_ENTRY ("loss_values") {
        if (strncmp(text_field(entry, "law"), described, strlen(described)) != 0) continue;
        if (!p || !text_is(link, text_field(entry, "link")))
            p = population_of(link = text_field(entry, "link"), inputs, dim);
        assert_close(population_loss(p, field(entry, "m")), field(entry, "loss"), QUADRATURE);
        assert_close(population_drift(p, field(entry, "m"), NULL), field(entry, "drift"),
                     QUADRATURE);
    }
    assert_non_null(p);
}

TEST(losses_and_drifts_match_the_reference) {
    check_losses("gaussian", "gaussian", 7);
    check_losses("gaussian", "gaussian", 1000000);
    check_losses("sphere", "sphere", 50);
}

TEST(kinked_links_are_as_accurate_under_every_symmetric_law) {
    check_losses("any", "sphere", 3);
    check_losses("any", "sphere", 1000000);
    check_losses("any", "ball", 200);
    check_losses("any", "student:7", 30);
}

RUN_TESTS(CASE(hermite_spectra_match_the_reference), CASE(gegenbauer_spectra_match_the_reference),
          CASE(losses_and_drifts_match_the_reference),
          CASE(kinked_links_are_as_accurate_under_every_symmetric_law))
