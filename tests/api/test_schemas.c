/* What a front end learns from the library, in place of knowing it itself. */
#include "checks.h"

static planted_options *(*const jobs[])(void) = {
    planted_spike_options_create,           planted_spike_simulate_options_create,
    planted_spike_plan_options_create,      planted_spike_landscape_options_create,
    planted_prior_fit_options_create,       planted_prior_sample_options_create,
    planted_prior_load_options_create,      planted_array_load_options_create,
    planted_index_options_create,           planted_predict_options_create,
    planted_stream_options_create,          planted_sgd_options_create,
    planted_sgd_plan_options_create,        planted_index_simulate_options_create,
    planted_index_landscape_options_create, planted_sweep_options_create,
    planted_recovery_apply_options_create,  planted_two_layer_options_create,
    planted_two_layer_plan_options_create};

TEST(every_default_is_a_value_that_its_option_takes) {
    for (int j = 0; j < COUNT_OF(jobs); j++) {
        planted_options *options = jobs[j]();
        const planted_option_info *info = NULL;
        assert_non_null(options);
        for (int i = 0; (info = planted_options_describe(options, i)); i++)
            if (info->default_value)
                assert_ok(planted_options_set(options, info->name, info->default_value, &error));
        planted_options_free(options);
    }
}

/* Help is shown as it is in every language. */
TEST(no_help_text_spells_a_flag) {
    for (int j = 0; j < COUNT_OF(jobs); j++) {
        planted_options *options = jobs[j]();
        for (int i = 0; planted_options_describe(options, i); i++)
            assert_null(strstr(planted_options_describe(options, i)->help, "--"));
        for (int i = 0; planted_options_describe_key(options, i); i++)
            assert_null(strstr(planted_options_describe_key(options, i)->help, "--"));
        planted_options_free(options);
    }
}

static planted_result *recover(planted_options *options) {
    const planted_matrix data = planted_matrix_f32(normals(60 * 20), 60, 20);
    planted_result *result = NULL;
    assert_ok(planted_spike_recover(&data, NULL, options, &result, &error));
    planted_options_free(options);
    return result;
}

TEST(an_absent_key_is_not_a_nan) {
    planted_result *steady = recover(WITH(planted_spike_options_create(), "strength", "steady"));
    assert_true(isnan(planted_result_number(steady, "eigenvalue_p_value")));
    assert_true(planted_result_has(steady, "eigenvalue_p_value"));
    assert_true(isnan(planted_result_number(steady, "prior_p_value")));
    assert_false(planted_result_has(steady, "prior_p_value"));
    assert_null(planted_result_describe(steady, "prior_p_value"));
    planted_result_free(steady);
}

TEST(keys_say_whether_they_are_whole_or_bulky) {
    planted_result *result = recover(planted_spike_options_create());
    assert_true(planted_result_describe(result, "samples")->is_integer);
    assert_false(planted_result_describe(result, "noise")->is_integer);
    assert_true(planted_result_describe(result, "estimate")->is_bulk);
    assert_false(planted_result_describe(result, "dropped_rows")->is_bulk);
    planted_result_free(result);
}

TEST(errors_and_sentences_take_the_callers_spelling) {
    planted_options *options = WITH(planted_spike_options_create(), "method", "pca");
    planted_options_set_spelling(options, PLANTED_SPELL_R);
    assert_int_equal(planted_options_set(options, "noise-model", "pink", &error), PLANTED_BAD_CALL);
    assert_memory_equal(error.message, "noise_model takes", 17);
    planted_result *result = recover(options);
    assert_non_null(
        strstr(planted_result_text(result, "finding"), "only method = \"auto\" checks"));
    planted_result_free(result);
}

TEST(only_optional_inputs_are_set_by_name) {
    planted_options *options = planted_spike_options_create();
    const planted_matrix blank = planted_matrix_f32(normals(30 * 20), 30, 20);
    assert_int_equal(planted_options_set_input(options, "data", &blank, &error), PLANTED_BAD_CALL);
    assert_ok(planted_options_set_input(options, "background", &blank, &error));
    planted_result *result = recover(options);
    assert_close(planted_result_number(result, "background_rows"), 30, 0);
    planted_result_free(result);
}

RUN_TESTS(CASE(every_default_is_a_value_that_its_option_takes), CASE(no_help_text_spells_a_flag),
          CASE(an_absent_key_is_not_a_nan), CASE(keys_say_whether_they_are_whole_or_bulky),
          CASE(errors_and_sentences_take_the_callers_spelling),
          CASE(only_optional_inputs_are_set_by_name))
