#include "blas_threads.h"
#include "commands/commands.h"
#include "outputs.h"
#include "report.h"

static const Command *const commands[] = {&spike_command,
                                          &prior_fit_command,
                                          &prior_info_command,
                                          &prior_sample_command,
                                          &index_command,
                                          &predict_command,
                                          &sgd_command,
                                          &simulate_spike_command,
                                          &simulate_index_command,
                                          &landscape_index_command,
                                          &landscape_spike_command,
                                          &plan_spike_command,
                                          &plan_sgd_command};

static void print_overview(FILE *stream) {
    fputs("planted finds the hidden direction in high-dimensional data.\n\nUsage: planted COMMAND "
          "[flags]\n\nCommands:\n",
          stream);
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-16s  %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nFor flags and an example: planted COMMAND --help\n", stream);
}

static planted_status run(const Command *command, int count, const char **words) {
    Call call = {.extra = must(json_object())};
    planted_status status = call_parse(command, count, words, &call);
    if (status == PLANTED_OK && flag(&call, "help")) {
        print_help(&call);
    } else if (status == PLANTED_OK) {
        status = outputs_settle(command->run(&call));
        if (status == PLANTED_OK) status = print_report(&call);
    }
    json_decref(call.extra);
    if (status != PLANTED_OK) fprintf(stderr, "planted %s: %s\n", command->name, failure.message);
    if (status == PLANTED_BAD_CALL) fprintf(stderr, "See: planted %s --help\n", command->name);
    return status;
}

static planted_status dispatch(int count, const char **words) {
    const char *first = count > 1 ? words[1] : "", *second = count > 2 ? words[2] : "";
    if (same(first, "--version")) {
        printf("planted %s (%s kernels)\n", planted_version(), planted_kernels());
        return PLANTED_OK;
    }
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (same(commands[i]->name, first)) return run(commands[i], count - 1, words + 1);
        if (same(commands[i]->name, formatted("%s %s", first, second)))
            return run(commands[i], count - 2, words + 2);
    }
    bool wants_help = listed("--help|-h|help", first) || listed("--help|-h", second);
    if (!wants_help && *first)
        fprintf(stderr, "planted: unknown or incomplete command '%s'\n\n", first);
    print_overview(wants_help ? stdout : stderr);
    return wants_help ? PLANTED_OK : PLANTED_BAD_CALL;
}

int main(int count, const char **words) {
    dismiss_blas_threads();
    planted_status status = dispatch(count, words);
    release_all();
    return status == PLANTED_OK ? 0 : status == PLANTED_BAD_CALL ? 2 : 1;
}
