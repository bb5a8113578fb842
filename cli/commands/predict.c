#include "commands/commands.h"
#include "inputs.h"
#include "outputs.h"
#include "report.h"

#include <math.h>

#define COLUMNS "prediction,lower,upper,index,extrapolated"
static const char *const keys[] = {"prediction", "lower", "upper", "index", "extrapolated"};

static const Flag flags[] = {
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write the columns " COLUMNS " here instead of printing them"},
    {0},
};

static planted_matrix predictions(const Call *call) {
    const int64_t rows = (int64_t)number(call, "rows"), width = COUNT_OF(keys);
    double *cells = TAKE(double, rows *width);
    for (int64_t j = 0; j < width; j++) {
        const double *column = vector(call, keys[j], NULL);
        for (int64_t i = 0; i < rows; i++)
            cells[i * width + j] = column[i];
    }
    return planted_matrix_f64(cells, rows, width);
}

static planted_status run(Call *call) {
    planted_model *model = NULL;
    planted_table *table = NULL;
    TRY(planted_model_load(call->arguments[0], &model, &failure));
    keep(KEPT_MODEL, model);
    TRY(read_table(call, call->arguments[1], true, NULL, &table));
    TRY(blame(call->arguments[1], finished(call, planted_predict(model, table, call->options,
                                                                 &call->result, &failure))));
    return flag(call, "out") ? write_matrix(flag(call, "out"), predictions(call), NULL, 0, COLUMNS)
                             : PLANTED_OK;
}

static void print(const Call *call) {
    if (flag(call, "out"))
        printf("Wrote %.0f rows of predictions of %s to %s\n", number(call, "rows"),
               text(call, "target"), flag(call, "out"));
    else
        print_csv(stdout, predictions(call), COLUMNS);
}

const Command predict_command = {
    .name = "predict",
    .arguments = {"MODEL", "TABLE"},
    .summary = "Predict each row of a table from a saved model, with intervals",
    .example = "model.json new.csv --out predictions.csv",
    .flags = flags,
    .create_options = planted_predict_options_create,
    .reads_csv = true,
    .run = run,
    .print = print,
};
