#include "commands/commands.h"
#include "commands/denoising.h"
#include "commands/spike_report.h"
#include "outputs.h"
#include "plots/recovery.h"
#include "plots/signals.h"
#include "report.h"
#include "samples.h"
#include "team.h"

#include <stdlib.h>

static const Flag flags[] = {
    {"prior", FLAG_INPUT, "FILE", "What a spike should look like (default: learned from the data)"},
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write the estimate, with its amplitude; a row for each of several components"},
    {"uncertainty", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write each coordinate's expected error, as a standard deviation"},
    SCORES_FLAG,
    DENOISED_FLAG,
    {"save", FLAG_OUTPUT, ".safetensors", "Save the recovery, to apply it to new samples"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS,
     "Draw the estimates beside PCA's or the average, the spectrum and the scores"},
    {0},
};

typedef struct {
    Numbers data, background, truth;
    planted_prior *prior;
    SignalShape shape, drawn_shape;
} Recovery;

static planted_status read_inputs(const Call *call, Recovery *r) {
    TRY(read_prior(call, flag(call, "prior"), &r->prior));
    TRY(read_samples(call, call->arguments[0], &r->data));
    if (flag(call, "background"))
        TRY(read_samples_like(call, flag(call, "background"), &r->data, &r->background));
    const int64_t n = r->data.matrix.columns;
    if (flag(call, "truth")) TRY(read_signals_of_length(call, flag(call, "truth"), n, &r->truth));
    SignalShape known[] = {shape_of_row(&r->data),
                           r->prior ? shape_of_prior(r->prior) : (SignalShape){0}, r->truth.shape};
    /* The truth only scores a result, so its shape must not change one. */
    TRY(choose_shape(call, known, COUNT_OF(known) - 1, n, &r->shape));
    return choose_shape(call, known, COUNT_OF(known), n, &r->drawn_shape);
}

static int64_t share_start(int64_t rows, int rank) {
    const int64_t step = rows >= team.size * PLANTED_SHARE_ROWS ? PLANTED_SHARE_ROWS : 1;
    return rank == team.size ? rows : rows / step * rank / team.size * step;
}

static planted_status set_options(const Call *call, const Recovery *r) {
    planted_options *options = call->options;
    if (r->data.matrix.columns > 0)
        TRY(planted_options_set(options, "shape", shape_words(r->shape), &failure));
    if (flag(call, "plot")) TRY(ask_for_picture(options));
    if (flag(call, "background"))
        TRY(planted_options_set_input(options, "background", &r->background.matrix, &failure));
    return flag(call, "truth")
               ? planted_options_set_input(options, "truth", &r->truth.matrix, &failure)
               : PLANTED_OK;
}

/* Under MPI each rank reads only its own run of the rows. */
static planted_status recover(Call *call, const Recovery *r) {
    planted_matrix rows = r->data.matrix;
    if (team.size == 1) return recover_and_save(call, &r->data, &rows, 0, NULL, r->prior);
    if (rows.rows < team.size) return WRONG_DATA("there are more ranks than rows");
    const int64_t first = share_start(rows.rows, team.rank);
    rows.rows = share_start(rows.rows, team.rank + 1) - first;
    rows.data =
        (const char *)rows.data + first * rows.row_stride * (rows.type == PLANTED_FLOAT32 ? 4 : 8);
    return recover_and_save(call, &r->data, &rows, first, team_sum, r->prior);
}

/* One component is a vector. Any other count that is asked for, auto too, gives a row for each, so
 * that the file's layout does not depend on what was found. */
static planted_status write_components(const Call *call, const char *name, const char *key_of_one,
                                       const char *key_of_all) {
    const char *path = flag(call, name);
    if (!path) return PLANTED_OK;
    if (!vector(call, key_of_one, NULL))
        return WRONG_CALL("--method %s gives no %s here; use auto", text(call, "method"),
                          key_of_one);
    return strtod(planted_options_get(call->options, "components"), NULL) == 1
               ? write_vector(path, planted_result_matrix(call->result, key_of_one))
               : write_matrix(path, planted_result_matrix(call->result, key_of_all), NULL, 0, NULL);
}

static planted_status run(Call *call) {
    Recovery r = {0};
    TRY(read_inputs(call, &r));
    TRY(set_options(call, &r));
    TRY(ask_for_samples(call));
    TRY(blame(call->arguments[0], finished(call, recover(call, &r))));
    if (team.rank > 0) return PLANTED_OK;
    TRY(write_components(call, "out", "estimate", "estimates"));
    TRY(write_components(call, "uncertainty", "uncertainty", "uncertainties"));
    TRY(write_samples(call, &r.data));
    if (flag(call, "compare")) list_comparison(call);
    return flag(call, "plot") ? plot_recovery(call, r.truth.matrix, r.drawn_shape) : PLANTED_OK;
}

const Command spike_command = {
    .name = "spike",
    .arguments = {"DATA"},
    .summary = "Find the components of a noisy matrix, test them, and denoise it",
    .example = "data.npy --components auto --out components.npy --plot components.png",
    .flags = flags,
    .create_options = planted_spike_options_create,
    .reads_prior = true,
    .reads_csv = true,
    .reads_samples = true,
    .streams = true,
    .uses_team = true,
    .run = run,
    .print = print_recovery,
};
