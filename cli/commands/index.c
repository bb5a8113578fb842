#include "commands/commands.h"
#include "commands/index_report.h"
#include "inputs.h"
#include "outputs.h"
#include "plots/index_fit.h"
#include "report.h"

static const Flag flags[] = {
    {"response", FLAG_INPUT, "FILE",
     "Take the target from this array, when the table holds the inputs alone"},
    {"prior", FLAG_INPUT, "FILE", "What the direction should look like, as for planted spike"},
    {"out", FLAG_OUTPUT, ".json", "Write the model, for planted predict"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS,
     "Draw each curve, the effects or the direction's image, and a check of the fit"},
    {0},
};

static planted_status add_response(const Call *call, planted_table *table) {
    Numbers response;
    TRY(read_signals(call, flag(call, "response"), 1, &response));
    const char *name = flag(call, "target") ? flag(call, "target") : "y";
    planted_matrix column = planted_matrix_f64(response.matrix.data, response.matrix.columns, 1);
    TRY(planted_options_set(call->options, "target", name, &failure));
    return blame(flag(call, "response"),
                 planted_table_add_numbers(table, &name, &column, &failure));
}

static planted_status run(Call *call) {
    planted_table *table = NULL;
    planted_prior *prior = NULL;
    planted_model *model = NULL;
    if (!flag(call, "target") && !flag(call, "response"))
        return WRONG_CALL("--target is required: it names the column to explain");
    TRY(read_table(call, call->arguments[0], false,
                   flag(call, "response") ? NULL : flag(call, "target"), &table));
    if (flag(call, "response")) TRY(add_response(call, table));
    TRY(read_prior(call, flag(call, "prior"), &prior));
    TRY(blame(call->arguments[0],
              finished(call, planted_index_fit_with_prior(table, prior, call->options, &model,
                                                          &call->result, &failure))));
    keep(KEPT_MODEL, model);
    const char *draft = NULL;
    if (flag(call, "out")) TRY(output_draft(flag(call, "out"), &draft));
    if (draft) TRY(planted_model_save(model, draft, &failure));
    return flag(call, "plot") ? plot_index_fit(call, flag(call, "plot"), text(call, "finding"))
                              : PLANTED_OK;
}

const Command index_command = {
    .name = "index",
    .arguments = {"TABLE"},
    .summary = "Fit y = link(x . theta) to a table, with an unknown link",
    .example = "airquality.csv --target Ozone --out model.json --plot fit.png",
    .flags = flags,
    .create_options = planted_index_options_create,
    .reads_csv = true,
    .reads_prior = true,
    .streams = true,
    .run = run,
    .print = print_index_report,
};
