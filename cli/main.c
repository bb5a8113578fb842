#include "blas_threads.h"
#include "commands/commands.h"
#include "outputs.h"
#include "report.h"
#include "team.h"
#include "terminal.h"

#include <signal.h>

static const Command *const commands[] = {&spike_command,           &apply_command,
                                          &prior_fit_command,       &prior_info_command,
                                          &prior_sample_command,    &index_command,
                                          &predict_command,         &sgd_command,
                                          &two_layer_command,       &simulate_spike_command,
                                          &simulate_index_command,  &landscape_index_command,
                                          &landscape_spike_command, &plan_spike_command,
                                          &plan_sgd_command,        &plan_two_layer_command,
                                          &sweep_command,           &reproduce_command};

static void print_overview(FILE *stream) {
    fputs("planted finds the hidden direction in high-dimensional data.\n\nUsage: planted COMMAND "
          "[flags]\n\nCommands:\n",
          stream);
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-16s  %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nFor flags and an example: planted COMMAND --help\n", stream);
}

static const Command *chosen;

static void print_failure(planted_status status) {
    fprintf(stderr, "planted%s%s: %s\n", chosen ? " " : "", chosen ? chosen->name : "",
            failure.message);
    if (status != PLANTED_BAD_CALL) return;
    if (!chosen)
        print_overview(stderr);
    else
        fprintf(stderr, "See: planted %s --help\n", chosen->name);
}

static planted_status run(const Command *command, int count, const char **words) {
    Call call = {.extra = must(json_object())};
    planted_status status = call_parse(chosen = command, count, words, &call);
    if (status == PLANTED_OK && flag(&call, "help")) {
        if (team.rank == 0) print_help(&call);
    } else if (status == PLANTED_OK && (team.rank == 0 || command->uses_team)) {
        status = outputs_settle(command->run(&call));
        if (status == PLANTED_OK && team.rank == 0) print_report(&call);
        if (status == PLANTED_OK && team.rank == 0 && command->judge)
            status = command->judge(&call);
    }
    json_decref(call.extra);
    return status;
}

static planted_status dispatch(int count, const char **words) {
    const char *first = count > 1 ? words[1] : "", *second = count > 2 ? words[2] : "";
    if (same(first, "--version")) {
        if (team.rank == 0)
            printf("planted %s (%s kernels)\n", planted_version(), planted_kernels());
        return PLANTED_OK;
    }
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (same(commands[i]->name, first)) return run(commands[i], count - 1, words + 1);
        if (same(commands[i]->name, formatted("%s %s", first, second)))
            return run(commands[i], count - 2, words + 2);
    }
    bool wants_help = listed("--help|-h|help", first) || listed("--help|-h", second);
    if (!wants_help)
        return *first ? WRONG_CALL("unknown or incomplete command '%s'", first)
                      : WRONG_CALL("a command is needed");
    if (team.rank == 0) print_overview(stdout);
    return PLANTED_OK;
}

int main(int count, const char **words) {
    dismiss_blas_threads();
    /* A closed pipe or a full quota is then an error to report, not a sudden end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    outputs_guard();
    team_begin();
    escape_controls();
    planted_status status = dispatch(count, words);
    if (status == PLANTED_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL(PLANTED_IO_FAILED, "cannot write to standard output");
    status = team_end(status, print_failure);
    release_all();
    return status == PLANTED_OK ? 0 : status == PLANTED_BAD_CALL ? 2 : 1;
}
