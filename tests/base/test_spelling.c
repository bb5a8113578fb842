#include "base/spelling.h"
#include "checks.h"

TEST(each_caller_reads_its_own_spelling) {
    static const char marked[] = OPTION("noise-model white|auto") ", " OPTION(
        "center false") ", " OPTION("keep-outliers true") ", " OPTION("latent-dim") " in '--a-b'";
    static const char *const wanted[] = {
        [PLANTED_SPELL_FLAGS] =
            "--noise-model white|auto, --no-center, --keep-outliers, --latent-dim in '--a-b'",
        [PLANTED_SPELL_PYTHON] = "noise_model='white' or 'auto', center=False, keep_outliers=True, "
                                 "latent_dim in '--a-b'",
        [PLANTED_SPELL_R] = "noise_model = \"white\" or \"auto\", center = FALSE, keep_outliers = "
                            "TRUE, latent_dim in '--a-b'",
        [PLANTED_SPELL_JSON] = "\"noise-model\": \"white\" or \"auto\", \"center\": false, "
                               "\"keep-outliers\": true, \"latent-dim\" in '--a-b'"};
    for (int spelling = 0; spelling < COUNT_OF(wanted); spelling++) {
        char text[200];
        assert_int_equal(spell((planted_spelling)spelling, marked, text, sizeof text),
                         strlen(wanted[spelling]));
        assert_string_equal(text, wanted[spelling]);
    }
}

TEST(a_text_that_is_cut_short_shows_no_mark) {
    char text[8];
    spell(PLANTED_SPELL_FLAGS, "use " MENTION_OPENS "met", text, sizeof text);
    assert_string_equal(text, "use ");
    assert_int_equal(spell(PLANTED_SPELL_FLAGS, "use " OPTION("method"), text, sizeof text), 12);
    assert_string_equal(text, "use --m");
}

RUN_TESTS(CASE(each_caller_reads_its_own_spelling), CASE(a_text_that_is_cut_short_shows_no_mark))
