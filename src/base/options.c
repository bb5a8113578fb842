#include "base/options.h"

#include "base/numbers.h"
#include "base/text.h"

#define TRUTH_VALUES(X) X(true, "true") X(false, "false")

const Schema no_options = {"this job", 0, (const OptionSpec[]){{.info.name = NULL}},
                           (const InputSpec[]){{.info.name = NULL}},
                           (const planted_key_info *const[]){NULL}};

const OptionSpec *option_named(const Schema *schema, const char *name) {
    for (const OptionSpec *spec = schema->options; spec->info.name; spec++)
        if (text_is(name, spec->info.name)) return spec;
    return NULL;
}

static const OptionSpec *option_at(const Schema *schema, size_t field) {
    const OptionSpec *spec = schema->options;
    while (spec->info.name && spec->value_at != field)
        spec++;
    return spec;
}

static const char *given_text(const planted_options *options, const OptionSpec *spec) {
    return options->texts[spec - options->schema->options];
}

static planted_status parse_number(const OptionSpec *spec, const char *text, double *number,
                                   planted_error *error) {
    const char *name = spec->info.name, *end = NULL;
    *number = text_number(text, &end);
    if (end == text || *end || !isfinite(*number))
        return BAD_CALL(error, OPTION("%s") " takes a number, not '%s'", name, text);
    if (spec->kind == OPTION_INTEGER && *number != floor(*number))
        return BAD_CALL(error, OPTION("%s") " takes a whole number, not '%s'", name, text);
    if (spec->low == POSITIVE && *number <= 0)
        return BAD_CALL(error, OPTION("%s") " must be above 0, not %s", name, text);
    if (*number < spec->low)
        return BAD_CALL(error, OPTION("%s") " must be at least %.16g, not %s", name, spec->low,
                        text);
    if (*number > spec->high)
        return BAD_CALL(error, OPTION("%s") " must be at most %.16g, not %s", name, spec->high,
                        text);
    return PLANTED_OK;
}

static planted_status parse_choice(const OptionSpec *spec, const char *text, int *choice,
                                   planted_error *error) {
    const bool is_switch = spec->kind == OPTION_SWITCH;
    *choice = choice_value(is_switch ? CHOICES(TRUTH_VALUES) : spec->choices, text);
    if (*choice >= 0) return PLANTED_OK;
    return BAD_CALL(error, OPTION("%s") " takes %s, not '%s'", spec->info.name,
                    is_switch ? CHOICE_WORDS(TRUTH_VALUES) : spec->info.placeholder, text);
}

/* A refused text leaves the value as it was. A text option borrows `text`. */
static planted_status parse(const OptionSpec *spec, const char *text, char *values,
                            planted_error *error) {
    void *value = values + spec->value_at;
    double number = 0;
    int choice = 0;
    if (spec->kind == OPTION_INTEGER || spec->kind == OPTION_NUMBER)
        TRY(parse_number(spec, text, &number, error));
    if (spec->kind == OPTION_CHOICE || spec->kind == OPTION_SWITCH)
        TRY(parse_choice(spec, text, &choice, error));
    switch (spec->kind) {
    case OPTION_TEXT: *(const char **)value = text; break;
    case OPTION_CHOICE: *(int *)value = choice; break;
    case OPTION_SWITCH: *(bool *)value = choice; break;
    case OPTION_INTEGER: *(int64_t *)value = (int64_t)number; break;
    case OPTION_NUMBER: *(double *)value = number; break;
    }
    return PLANTED_OK;
}

static planted_status set_defaults(planted_options *options) {
    const Schema *schema = options->schema;
    int count = 0;
    while (schema->options[count].info.name)
        count++;
    options->values = arena_take(&options->arena, 1, schema->size);
    options->texts = NEW(&options->arena, const char *, count);
    TRY(arena_check(&options->arena, NULL));
    for (const OptionSpec *spec = schema->options; spec->info.name; spec++)
        if (spec->info.default_value)
            TRY(parse(spec, spec->info.default_value, options->values, NULL));
        else if (spec->kind == OPTION_NUMBER)
            *(double *)(options->values + spec->value_at) = NAN;
    return PLANTED_OK;
}

planted_options *options_create(const Schema *schema) {
    planted_options *options = handle_create(sizeof *options);
    if (!options) return NULL;
    options->schema = schema;
    if (set_defaults(options) == PLANTED_OK) return options;
    handle_free(options);
    return NULL;
}

void planted_options_free(planted_options *options) {
    handle_free(options);
}

/* NULL for another job's options, so that a mix-up fails at once and does not misread them. */
const void *options_values(const planted_options *options, const Schema *schema) {
    return options->schema == schema ? options->values : NULL;
}

static planted_status set(planted_options *options, const OptionSpec *spec, const char *value,
                          planted_error *error) {
    const char *copy = arena_print(&options->arena, "%s", value);
    if (!copy) return NO_MEMORY(error);
    TRY(options_spell_error(options, parse(spec, copy, options->values, error), error));
    options->texts[spec - options->schema->options] = copy;
    *(bool *)(options->values + spec->given_at) = true;
    return PLANTED_OK;
}

planted_status option_set(planted_options *options, size_t field, const char *value,
                          planted_error *error) {
    return set(options, option_at(options->schema, field), value, error);
}

planted_status option_set_number(planted_options *options, size_t field, double value,
                                 planted_error *error) {
    return option_set(options, field, number_text(value).text, error);
}

planted_status option_copy(planted_options *options, const planted_options *from, size_t field,
                           planted_error *error) {
    const char *text = given_text(from, option_at(from->schema, field));
    return text ? option_set(options, field, text, error) : PLANTED_OK;
}

planted_status option_set_input(planted_options *options, size_t field, const planted_matrix *input,
                                planted_error *error) {
    const planted_matrix *view = input ? CLONE(&options->arena, planted_matrix, input, 1) : NULL;
    if (input && !view) return NO_MEMORY(error);
    *(const planted_matrix **)(options->values + field) = view;
    return PLANTED_OK;
}

planted_status planted_options_set(planted_options *options, const char *name, const char *value,
                                   planted_error *error) {
    if (!options || !name || !value) return BAD_CALL(error, "the options, name or value is NULL");
    const OptionSpec *spec = option_named(options->schema, name);
    return spec ? set(options, spec, value, error)
                : BAD_CALL(error, "%s has no option '%s'", options->schema->job, name);
}

planted_status planted_options_set_number(planted_options *options, const char *name, double value,
                                          planted_error *error) {
    return planted_options_set(options, name, number_text(value).text, error);
}

planted_status planted_options_set_input(planted_options *options, const char *name,
                                         const planted_matrix *input, planted_error *error) {
    if (!options || !name) return BAD_CALL(error, "the options or the name is NULL");
    for (const InputSpec *spec = options->schema->inputs; spec->info.name; spec++)
        if (!spec->info.is_argument && text_is(name, spec->info.name))
            return option_set_input(options, spec->value_at, input, error);
    return BAD_CALL(error, "%s has no optional input '%s'", options->schema->job, name);
}

const char *planted_options_get(const planted_options *options, const char *name) {
    const OptionSpec *spec = option_named(options->schema, name);
    if (!spec) return NULL;
    return given_text(options, spec) ? given_text(options, spec) : spec->info.default_value;
}

void planted_options_set_spelling(planted_options *options, planted_spelling spelling) {
    if ((unsigned)spelling <= PLANTED_SPELL_JSON) options->spelling = spelling;
}

planted_status options_spell_error(const planted_options *options, planted_status status,
                                   planted_error *error) {
    return spell_error(options ? options->spelling : PLANTED_SPELL_FLAGS, status, error);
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
    for (const OptionSpec *spec = options->schema->options; spec->info.name; spec++)
        if (spec - options->schema->options == position) return &spec->info;
    return NULL;
}

const planted_input_info *planted_options_describe_input(const planted_options *options,
                                                         int position) {
    for (const InputSpec *spec = options->schema->inputs; spec->info.name; spec++)
        if (spec - options->schema->inputs == position) return &spec->info;
    return NULL;
}

const planted_key_info *planted_options_describe_key(const planted_options *options, int position) {
    for (const planted_key_info *const *key = options->schema->keys; *key; key++)
        if (key - options->schema->keys == position) return *key;
    return NULL;
}

static planted_status check_condition(const planted_options *options, const OptionSpec *spec,
                                      planted_error *error) {
    const OptionSpec *needed = option_at(options->schema, spec->needs_at);
    if (spec->needs_one_of & IS(*(const int *)(options->values + spec->needs_at)))
        return PLANTED_OK;
    Arena scratch = {0};
    const char *values = "";
    for (const NamedValue *choice = needed->choices; values && choice->name; choice++)
        if (spec->needs_one_of & IS(choice->value))
            values = arena_print(&scratch, "%s%s%s", values, *values ? "|" : "", choice->name);
    const bool is_switch = spec->kind == OPTION_SWITCH;
    const planted_status status =
        values ? BAD_CALL(error, OPTION("%s%s%s") " applies only with " OPTION("%s %s"),
                          spec->info.name, is_switch ? " " : "",
                          is_switch ? given_text(options, spec) : "", needed->info.name, values)
               : NO_MEMORY(error);
    arena_release(&scratch);
    return status;
}

planted_status options_check(const planted_options *options, const Schema *schema,
                             planted_error *error) {
    if (options->schema != schema)
        return BAD_CALL(error, "these options were made for %s, not %s", options->schema->job,
                        schema->job);
    for (const OptionSpec *spec = schema->options; spec->info.name; spec++) {
        if (spec->required && !given_text(options, spec))
            return BAD_CALL(error, OPTION("%s") " is required", spec->info.name);
        if (spec->needs_one_of && given_text(options, spec))
            TRY(check_condition(options, spec, error));
    }
    return PLANTED_OK;
}
