#include "commands/denoising.h"

#include "outputs.h"
#include "team.h"

planted_status ask_for_samples(const Call *call) {
    if (flag(call, "denoised") && call->command->uses_team && team.size > 1)
        return WRONG_CALL("--denoised needs all rows in one process; use --save, and then planted "
                          "apply");
    if (flag(call, "scores"))
        TRY(planted_options_set(call->options, "with-scores", "true", &failure));
    return flag(call, "denoised")
               ? planted_options_set(call->options, "with-denoised", "true", &failure)
               : PLANTED_OK;
}

planted_status write_samples(const Call *call, const Numbers *data) {
    if (flag(call, "scores")) {
        const planted_matrix scores = planted_result_matrix(call->result, "scores");
        TRY(write_matrix(flag(call, "scores"), scores, NULL, 0,
                         numbered_header("", "score", scores.columns, "")));
    }
    if (!flag(call, "denoised")) return PLANTED_OK;
    return write_matrix(flag(call, "denoised"), planted_result_matrix(call->result, "denoised"),
                        data->shape.extent, data->shape.axes,
                        named_header(data->names, data->matrix.columns));
}

static planted_status save(const char *path, const Numbers *data, planted_recovery *recovery) {
    if (data->names)
        TRY(planted_recovery_set_names(recovery, data->names, data->matrix.columns, &failure));
    const char *draft = NULL;
    TRY(output_draft(path, &draft));
    return planted_recovery_save(recovery, draft, &failure);
}

planted_status recover_and_save(Call *call, const Numbers *data, const planted_matrix *rows,
                                int64_t first_row, planted_sum sum, const planted_prior *prior) {
    if (!flag(call, "save"))
        return planted_spike_recover_share(rows, first_row, sum, NULL, prior, call->options,
                                           &call->result, &failure);
    planted_recovery *recovery = NULL;
    TRY(planted_spike_fit_share(rows, first_row, sum, NULL, prior, call->options, &recovery,
                                &call->result, &failure));
    const planted_status status =
        team.rank == 0 ? save(flag(call, "save"), data, recovery) : PLANTED_OK;
    planted_recovery_free(recovery);
    if (status != PLANTED_OK) planted_result_free(call->result);
    return status;
}
