#include "spike/settings.h"

#include "base/text.h"
#include "spike/solvers/methods.h"

/* These methods are textbook computations, which users expect on the data as they are. */
static bool is_textbook(SpikeMethod method) {
    return method_row(method)->to_run == NEEDS_NOTHING && method != METHOD_AUTO;
}

/* A given noise level holds for every cell. */
static LevelChoice level_choice(const SpikeOptions *options, LevelChoice choice) {
    return choice == LEVELS_AUTO && options->given.noise ? LEVELS_EVEN : choice;
}

/* 0 for auto, and -1 for anything that is not allowed. */
static int components_asked(const SpikeOptions *options) {
    return text_count_or_auto(options->components, COMPONENTS_MAX);
}

/* Many weak components look like correlated noise. So if their count is open, and no background
 * shows the noise, only what is independent between columns is noise. */
static NoiseChoice noise_choice(const SpikeOptions *options) {
    const bool is_open = components_asked(options) == 0 && !options->background;
    return options->noise_model == NOISE_AUTO && (options->given.noise || is_open)
               ? NOISE_WHITE
               : options->noise_model;
}

SpikeSettings spike_settings(const SpikeOptions *options) {
    const NoiseChoice model = noise_choice(options);
    const int components = components_asked(options), spikes = (int)larger(1, components);
    const bool as_given =
        is_textbook(options->method) && model != NOISE_STATIONARY && !options->background;
    return (SpikeSettings){
        options->model,
        {model, level_choice(options, options->row_noise),
         level_choice(options, options->column_noise), as_given, as_given || options->keep_outliers,
         model != options->noise_model && !options->given.noise, spikes,
         (int)smaller(COMPONENTS_MAX + 1, components ? spikes + UNASKED_SPIKES_MAX : INT32_MAX)},
        options->noise,
        components,
        .center = options->center,
        .steady = options->strength == STRENGTH_STEADY,
        .checks_noise = options->noise_model == NOISE_AUTO && !options->given.noise,
        .tested = options->method == METHOD_AUTO};
}

static planted_status check_components(const SpikeOptions *options, const planted_prior *prior,
                                       planted_error *error) {
    const SpikeSettings s = spike_settings(options);
    if (s.components < 0)
        return BAD_CALL(
            error, OPTION("components") " must be auto, or a whole number from 1 to %d, not '%s'",
            COMPONENTS_MAX, options->components);
    if (s.components == 0 && !s.tested)
        return BAD_CALL(error,
                        OPTION("components auto") " needs the tests of " OPTION("method auto"));
    if (s.components != 1 && options->compare)
        return BAD_CALL(error, OPTION("compare true") " applies only to one component");
    if (s.steady && (s.components != 1 || options->given.structure))
        return BAD_CALL(error, "%s applies only with " OPTION("strength varying"),
                        s.components != 1 ? OPTION("components") : OPTION("structure"));
    if (prior && options->structure != STRUCTURE_AUTO)
        return BAD_CALL(
            error, OPTION("structure") " is for learning a prior, so it excludes " OPTION("prior"));
    return PLANTED_OK;
}

static planted_status check_noise(const SpikeOptions *options, planted_error *error) {
    const SpikeSettings s = spike_settings(options);
    const NoiseSettings *noise = &s.noise_model;
    if (s.steady && !s.tested)
        return BAD_CALL(error,
                        OPTION("strength steady") " applies only with " OPTION("method auto"));
    if (s.steady && !s.center)
        return BAD_CALL(error, OPTION("strength steady") " keeps the mean by itself, so it "
                                                         "excludes " OPTION("center false"));
    if (options->background && s.model == MODEL_WIGNER)
        return BAD_CALL(error, OPTION("background") " applies only with " OPTION("model wishart"));
    if (noise->model == NOISE_FACTORS && !options->background)
        return BAD_CALL(error, OPTION("noise-model factors") " needs " OPTION(
                                   "background") ", or a factor would be a spike");
    if (!options->given.noise) return PLANTED_OK;
    const char *excluded = noise->columns == LEVELS_UNEVEN ? OPTION("column-noise uneven")
                           : noise->rows == LEVELS_UNEVEN  ? OPTION("row-noise uneven")
                           : noise->model != NOISE_WHITE   ? "any other " OPTION("noise-model")
                                                           : NULL;
    return excluded ? BAD_CALL(error,
                               OPTION("noise") " gives one level for all cells, so it excludes %s",
                               excluded)
                    : PLANTED_OK;
}

static planted_status check_prior(const SpikeOptions *options, const planted_prior *prior,
                                  int64_t length, planted_error *error) {
    const Need need = method_row(options->method)->to_run, met = need_met_by(prior);
    const char *method = method_name(options->method);
    if (!prior)
        return need == NEEDS_NOTHING
                   ? PLANTED_OK
                   : BAD_CALL(error, OPTION("method %s") " needs " OPTION("prior"), method);
    if (met == NEEDS_PRIOR && (need > met || options->given.misfit))
        return BAD_CALL(error,
                        OPTION("method %s") "%s needs a network, and this prior is a mixture",
                        method, need > met ? "" : " with " OPTION("misfit"));
    if (need > met)
        return BAD_CALL(error,
                        OPTION("method %s") " needs a bias-free ReLU network; "
                                            "use " OPTION("method auto") " for a trained prior",
                        method);
    if (prior->length != length)
        return BAD_DATA(error,
                        "the prior makes signals of length %" PRId64 ", but the data have %" PRId64
                        " columns",
                        prior->length, length);
    return PLANTED_OK;
}

planted_status spike_check(const SpikeOptions *options, const planted_prior *prior, int64_t length,
                           planted_error *error) {
    TRY(check_components(options, prior, error));
    TRY(check_noise(options, error));
    if (options->given.sparsity && options->method != METHOD_SPARSE && !options->compare)
        return BAD_CALL(error, OPTION("sparsity") " applies only "
                                                  "with " OPTION("method sparse") " or " OPTION(
                                                      "compare true"));
    if (options->sparsity > length)
        return BAD_CALL(error, OPTION("sparsity") " is above the number of columns, %" PRId64,
                        length);
    return check_prior(options, prior, length, error);
}
