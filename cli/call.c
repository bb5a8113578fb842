#include "call.h"

#include "outputs.h"
#include "progress.h"

#include "team.h"

#include <popt.h>
#include <stdlib.h>

static const Flag csv_flags[] = {
    {"encoding", FLAG_VALUE, "NAME",
     "Encoding of CSV input, such as windows-1252 or UTF-16 (default: UTF-8)"},
    {"decimal", FLAG_VALUE, "point|comma",
     "Decimal mark of CSV input (default: as its numbers show)"},
    {"header", FLAG_VALUE, "yes|no",
     "Whether CSV input starts with column names (default: if it has words or an axis there)"},
    {"missing", FLAG_VALUE, "LIST",
     "Further marks or codes that mean a missing value, as in -999,n.d."},
    {0},
};

static const Flag sample_flags[] = {
    {"transpose", FLAG_SWITCH, NULL,
     "The samples are the columns, or lie along an array's last axis"},
    {"sample-axis", FLAG_VALUE, "N", "The samples lie along this axis of an array (default: 1)"},
    {"columns", FLAG_VALUE, "LIST",
     "Use only these columns: names, numbers from 1, or ranges such as 400:700"},
    {"ignore", FLAG_VALUE, "LIST", "Leave these columns out"},
    {0},
};

static const Flag common_flags[] = {
    {"seed", FLAG_VALUE, "N", "No effect: this command draws nothing at random"},
    {"threads", FLAG_VALUE, "N", "No effect: this command uses one thread"},
    {"json", FLAG_SWITCH, NULL, "Print the report as one JSON object"},
    {"quiet", FLAG_SWITCH, NULL, "Print no progress, warnings or text report"},
    {"help", FLAG_SWITCH, NULL, "Show this help"},
    {0},
};

static const Setting *setting_named(const Call *call, const char *name) {
    for (int i = 0; i < call->setting_count; i++)
        if (same(call->settings[i].flag.name, name)) return &call->settings[i];
    return NULL;
}

const char *flag(const Call *call, const char *name) {
    const Setting *setting = setting_named(call, name);
    return setting ? setting->value : NULL;
}

static void add_setting(Call *call, Setting setting) {
    if (call->setting_count == SETTINGS_MAX) abort(); /* SETTINGS_MAX is too small */
    if (!setting_named(call, setting.flag.name)) call->settings[call->setting_count++] = setting;
}

static void add_flags(Call *call, const Flag *flags) {
    for (; flags && flags->name; flags++)
        add_setting(call, (Setting){.flag = *flags});
}

/* A switch that is on by default is offered as --no-NAME. */
static planted_options *add_options(Call *call, planted_options *options) {
    const planted_option_info *info = NULL;
    const planted_input_info *input = NULL;
    keep(KEPT_OPTIONS, options);
    for (int i = 0; (input = planted_options_describe_input(options, i)); i++)
        if (!input->is_argument)
            add_setting(call, (Setting){.flag = {input->name, FLAG_INPUT, "FILE", input->help}});
    for (int i = 0; (info = planted_options_describe(options, i)); i++) {
        Flag offered = {info->name, info->placeholder ? FLAG_VALUE : FLAG_SWITCH, info->placeholder,
                        info->help};
        if (!info->placeholder && same(info->default_value, "true")) {
            offered.name = formatted("no-%s", info->name);
            offered.help = formatted("Do not %c%s", info->help[0] - 'A' + 'a', info->help + 1);
        }
        add_setting(call, (Setting){offered, info->placeholder ? info->default_value : NULL, NULL,
                                    options, info->name});
    }
    return options;
}

static planted_status read_words(Call *call, poptContext parser) {
    const Command *command = call->command;
    int position = 0;
    while ((position = poptGetNextOpt(parser)) > 0) {
        Setting *setting = &call->settings[position - 1];
        setting->value =
            setting->flag.kind == FLAG_SWITCH ? "true" : keep(KEPT_MEMORY, poptGetOptArg(parser));
    }
    if (position == POPT_ERROR_BADOPT)
        return WRONG_CALL("unknown flag %s", poptBadOption(parser, 0));
    if (position < -1)
        return WRONG_CALL("%s: %s", poptBadOption(parser, 0), poptStrerror(position));
    if (flag(call, "help")) return PLANTED_OK;
    for (int i = 0; i < ARGUMENTS_MAX && command->arguments[i]; i++) {
        if (!poptPeekArg(parser)) return WRONG_CALL("%s is missing", command->arguments[i]);
        call->arguments[i] = formatted("%s", poptGetArg(parser));
    }
    return poptPeekArg(parser) ? WRONG_CALL("unexpected argument '%s'", poptPeekArg(parser))
                               : PLANTED_OK;
}

static planted_status check_output(const Call *call, const Setting *output) {
    const char *name = output->flag.name, *path = output->value;
    if (!listed(output->flag.placeholder, ending_of(path)) && !is_stream(path))
        return WRONG_CALL("--%s needs a file that ends in %s, not '%s'", name,
                          output->flag.placeholder, path);
    for (int i = 0; i < ARGUMENTS_MAX; i++)
        if (call->arguments[i] && same_file(path, call->arguments[i]))
            return WRONG_CALL("--%s would overwrite the input %s", name, path);
    for (const Setting *other = call->settings; other < call->settings + call->setting_count;
         other++)
        if (other != output && other->value && other->flag.kind >= FLAG_INPUT &&
            same_file(path, other->value) && !same(path, "/dev/null"))
            return WRONG_CALL("--%s and --%s name the same file, %s", name, other->flag.name, path);
    return output_check(path);
}

static planted_status set_option(const Setting *setting, planted_options *options) {
    const char *name = setting->option_name ? setting->option_name : setting->flag.name;
    return planted_options_set(options, name,
                               same(setting->flag.name, name) ? setting->value : "false", &failure);
}

static planted_status apply(const Call *call, const Setting *setting) {
    const Flag *given = &setting->flag;
    if (setting->options) return set_option(setting, setting->options);
    if (given->kind == FLAG_OUTPUT) return check_output(call, setting);
    if (given->kind == FLAG_VALUE && strchr(given->placeholder, '|') &&
        !listed(given->placeholder, setting->value))
        return WRONG_CALL("--%s takes %s, not '%s'", given->name, given->placeholder,
                          setting->value);
    return PLANTED_OK;
}

planted_status call_parse(const Command *command, int count, const char **words, Call *call) {
    call->command = command;
    add_flags(call, command->flags);
    if (command->reads_prior)
        call->prior_options = add_options(call, planted_prior_load_options_create());
    if (command->streams)
        call->array_options = add_options(call, planted_array_load_options_create());
    if (command->create_options) call->options = add_options(call, command->create_options());
    if (command->reads_samples) add_flags(call, sample_flags);
    if (command->reads_csv) add_flags(call, csv_flags);
    add_flags(call, common_flags);

    struct poptOption table[SETTINGS_MAX + 1] = {{0}};
    for (int i = 0; i < call->setting_count; i++) {
        const Flag *known = &call->settings[i].flag;
        table[i] = (struct poptOption){.longName = known->name,
                                       .shortName = same(known->name, "help") ? 'h' : 0,
                                       .argInfo = known->kind == FLAG_SWITCH ? POPT_ARG_NONE
                                                                             : POPT_ARG_STRING,
                                       .val = i + 1};
    }
    poptContext parser = must(poptGetContext(NULL, count, words, table, 0));
    planted_status status = read_words(call, parser);
    poptFreeContext(parser);
    if (status != PLANTED_OK || flag(call, "help")) return status;
    for (int i = 0; i < call->setting_count; i++)
        if (call->settings[i].value) TRY(apply(call, &call->settings[i]));
    if (call->options) show_progress(call, call->options);
    return PLANTED_OK;
}

planted_status forward_flags(const Call *call, const char *names, planted_options *options) {
    for (const Setting *setting = call->settings; setting < call->settings + call->setting_count;
         setting++)
        if (setting->value && listed(names, setting->flag.name)) TRY(set_option(setting, options));
    return PLANTED_OK;
}

void show_progress(const Call *call, planted_options *options) {
    if (!flag(call, "quiet") && team.rank == 0)
        planted_options_set_progress(options, progress_show, NULL);
}

planted_status finished(Call *call, planted_status status) {
    progress_clear();
    if (status == PLANTED_OK) keep(KEPT_RESULT, call->result);
    return status;
}
