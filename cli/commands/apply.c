#include "commands/commands.h"
#include "commands/denoising.h"
#include "report.h"
#include "samples.h"

#include <stdio.h>

static const Flag flags[] = {SCORES_FLAG, DENOISED_FLAG, {0}};

/* What the samples are matched with: the fitted data's width, shape and names. */
static Numbers fitted_columns(const planted_result *description) {
    int64_t axes = 0;
    const double *extent = planted_result_vector(description, "shape", &axes);
    Numbers fitted = {.matrix.columns = (int64_t)planted_result_number(description, "columns"),
                      .shape.axes = (int)axes,
                      .names = planted_result_texts(description, "column_names", NULL)};
    for (int axis = 0; axis < axes; axis++)
        fitted.shape.extent[axis] = (int64_t)extent[axis];
    return fitted;
}

/* The columns are already in the fitted order. A file that shares no name with the fit goes by
 * position; one that shares some must have all, and any after them are left out. */
static planted_status check_names(const Call *call, const Numbers *fitted, Numbers *data) {
    const char *path = call->arguments[1];
    const int64_t n = fitted->matrix.columns;
    int64_t lacking = 0, first = 0;
    for (int64_t j = n - 1; j >= 0; j--) {
        if (j < data->matrix.columns && same(data->names[j], fitted->names[j])) continue;
        lacking++;
        first = j;
    }
    if (lacking == 0) data->shape.extent[1] = data->matrix.columns = n;
    if (lacking == n && !flag(call, "quiet"))
        fputs("warning: no column has a fitted name, so they are taken in their order\n", stderr);
    return lacking == 0 || lacking == n
               ? PLANTED_OK
               : WRONG_DATA("%s lacks the column '%.40s', which the recovery was fitted to", path,
                            fitted->names[first]);
}

/* A file of the fitted shape itself, without an axis of rows, is one sample. */
static planted_status read_new_samples(const Call *call, const Numbers *fitted, Numbers *data) {
    TRY(read_samples_like(call, call->arguments[1], fitted, data));
    if (fitted->names && data->names) TRY(check_names(call, fitted, data));
    const planted_matrix given = data->matrix;
    if (given.rows == 1 || !same(shape_words(data->shape), shape_words(fitted->shape)))
        return PLANTED_OK;
    double *cells = TAKE(double, fitted->matrix.columns);
    for (int64_t j = 0; j < fitted->matrix.columns; j++)
        cells[j] = planted_matrix_at(&given, j / given.columns, j % given.columns);
    *data = (Numbers){planted_matrix_f64(cells, 1, fitted->matrix.columns), data->shape, NULL};
    return PLANTED_OK;
}

static planted_status run(Call *call) {
    planted_recovery *recovery = NULL;
    planted_result *description = NULL;
    Numbers data = {0};
    if (!flag(call, "scores") && !flag(call, "denoised"))
        return WRONG_CALL("give --scores FILE, --denoised FILE or both");
    TRY(ask_for_samples(call));
    TRY(planted_recovery_load(call->arguments[0], &recovery, &failure));
    TRY(planted_recovery_describe(keep(KEPT_RECOVERY, recovery), &description, &failure));
    const Numbers fitted = fitted_columns(keep(KEPT_RESULT, description));
    TRY(read_new_samples(call, &fitted, &data));
    TRY(blame(call->arguments[1],
              finished(call, planted_recovery_apply(recovery, &data.matrix, call->options,
                                                    &call->result, &failure))));
    return write_samples(call, &data);
}

static void print(const Call *call) {
    const double samples = number(call, "samples"), components = number(call, "components");
    printf("Applied %.0f component%s to %.0f sample%s of %.0f columns\n", components,
           components == 1 ? "" : "s", samples, samples == 1 ? "" : "s", number(call, "columns"));
    if (same(text(call, "standing"), "unfounded"))
        print_line("caution", "the fit was not a finding, so its components may be noise");
    if (number(call, "missing_cells") > 0)
        print_line("missing cells", "%.0f", number(call, "missing_cells"));
    if (flag(call, "scores")) print_line("scores", "%s", flag(call, "scores"));
    if (flag(call, "denoised")) print_line("denoised", "%s", flag(call, "denoised"));
}

const Command apply_command = {
    .name = "apply",
    .arguments = {"RECOVERY", "DATA"},
    .summary = "Score and denoise new samples with a saved recovery",
    .example = "recovery.safetensors new.npy --scores scores.csv --denoised clean.npy",
    .flags = flags,
    .create_options = planted_recovery_apply_options_create,
    .reads_csv = true,
    .reads_samples = true,
    .streams = true,
    .run = run,
    .print = print,
};
