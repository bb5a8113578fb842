#include "commands/commands.h"
#include "inputs.h"
#include "report.h"

#include <stdio.h>

static planted_status run(Call *call) {
    planted_table *table = NULL;
    TRY(read_table(call, call->arguments[0], false, &table));
    return blame(call->arguments[0],
                 finished(call, planted_index_fit(table, call->options, &call->result, &failure)));
}

static void print(const Call *call) {
    int64_t count = 0;
    const double *direction = vector(call, "direction", &count);
    const char *const *names = planted_result_texts(call->result, "columns", NULL);
    printf("Direction for %s, from %.0f rows (R^2 %.4f)\n", text(call, "target"),
           number(call, "rows"), number(call, "r2"));
    for (int64_t j = 0; j < count; j++)
        print_line(names[j], "% .4f", direction[j]);
}

const Command index_command = {
    .name = "index",
    .arguments = {"TABLE"},
    .summary = "Fit y = link(x . theta) to a table",
    .example = "table.csv --target y --link tanh --method sgd",
    .create_options = planted_index_options_create,
    .reads_csv = true,
    .run = run,
    .print = print,
};
