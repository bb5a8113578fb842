#include "base/options.h"

#include "base/text.h"

planted_options *options_create(const OptionTable *table) {
    planted_options *options = handle_create(sizeof *options);
    if (options) options->table = table;
    return options;
}

void planted_options_free(planted_options *options) {
    handle_free(options);
}

static int position_of(const planted_options *options, const char *name) {
    for (int i = 0; i < options->table->count; i++)
        if (text_is(name, options->table->specs[i].info.name)) return i;
    return -1;
}

static planted_status check_number(const OptionSpec *spec, const char *value,
                                   planted_error *error) {
    const char *name = spec->info.name, *end = NULL;
    double number = text_number(value, &end);
    if (end == value || *end || !isfinite(number))
        return BAD_CALL(error, "--%s takes a number, not '%s'", name, value);
    if (spec->kind == OPTION_INTEGER && number != floor(number))
        return BAD_CALL(error, "--%s takes a whole number, not '%s'", name, value);
    if (spec->low == POSITIVE && number <= 0)
        return BAD_CALL(error, "--%s must be above 0, not %s", name, value);
    if (number < spec->low)
        return BAD_CALL(error, "--%s must be at least %.16g, not %s", name, spec->low, value);
    if (number > spec->high)
        return BAD_CALL(error, "--%s must be at most %.16g, not %s", name, spec->high, value);
    return PLANTED_OK;
}

static planted_status check_value(const OptionSpec *spec, const char *value, planted_error *error) {
    if (spec->kind == OPTION_TEXT) return PLANTED_OK;
    if (spec->kind == OPTION_INTEGER || spec->kind == OPTION_NUMBER)
        return check_number(spec, value, error);
    const char *choices = spec->kind == OPTION_SWITCH ? "true|false" : spec->info.placeholder;
    if (text_choice(choices, value) >= 0) return PLANTED_OK;
    return BAD_CALL(error, "--%s takes %s, not '%s'", spec->info.name, choices, value);
}

planted_status planted_options_set(planted_options *options, const char *name, const char *value,
                                   planted_error *error) {
    if (!options || !name || !value) return BAD_CALL(error, "the options, name or value is NULL");
    int at = position_of(options, name);
    if (at < 0) return BAD_CALL(error, "%s has no option '%s'", options->table->job, name);
    TRY(check_value(&options->table->specs[at], value, error));
    const char *copy = arena_print(&options->arena, "%s", value);
    if (!copy) return NO_MEMORY(error);
    options->given[at] = copy;
    return PLANTED_OK;
}

planted_status planted_options_set_number(planted_options *options, const char *name, double value,
                                          planted_error *error) {
    return planted_options_set(options, name, number_text(value).text, error);
}

const char *planted_options_get(const planted_options *options, const char *name) {
    int at = position_of(options, name);
    if (at < 0) return NULL;
    return options->given[at] ? options->given[at] : options->table->specs[at].info.default_value;
}

void planted_options_set_progress(planted_options *options, planted_progress progress,
                                  void *context) {
    options->progress = progress;
    options->progress_context = context;
}

void planted_options_cancel(planted_options *options) {
    options->cancelled = true;
}

const planted_option_info *planted_options_describe(const planted_options *options, int position) {
    if (position < 0 || position >= options->table->count) return NULL;
    return &options->table->specs[position].info;
}

planted_status options_check(const planted_options *options, const OptionTable *table,
                             planted_error *error) {
    if (options->table != table)
        return BAD_CALL(error, "these options were made for %s, not %s", options->table->job,
                        table->job);
    for (int i = 0; i < table->count; i++) {
        const OptionSpec *spec = &table->specs[i];
        if (!options->given[i] || !spec->needs) continue;
        if (text_choice(spec->among, planted_options_get(options, spec->needs)) < 0)
            return BAD_CALL(error, "--%s%s applies only with --%s %s",
                            text_is(options->given[i], "false") ? "no-" : "", spec->info.name,
                            spec->needs, spec->among);
    }
    return PLANTED_OK;
}

planted_status option_require(const planted_options *options, const char *name,
                              planted_error *error) {
    return option_given(options, name) ? PLANTED_OK : BAD_CALL(error, "--%s is required", name);
}

bool option_given(const planted_options *options, const char *name) {
    int at = position_of(options, name);
    return at >= 0 && options->given[at];
}

bool option_is(const planted_options *options, const char *name, const char *value) {
    return text_is(planted_options_get(options, name), value);
}

int option_choice(const planted_options *options, const char *name) {
    const char *choices = options->table->specs[position_of(options, name)].info.placeholder;
    return text_choice(choices, planted_options_get(options, name));
}

double option_number_or(const planted_options *options, const char *name, double otherwise) {
    const char *value = planted_options_get(options, name), *end = NULL;
    return value ? text_number(value, &end) : otherwise;
}
