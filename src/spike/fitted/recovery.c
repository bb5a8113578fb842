#include "spike/fitted/recovery.h"

#include "base/job.h"
#include "spike/schemas.h"

void planted_recovery_free(planted_recovery *recovery) {
    handle_free(recovery);
}

planted_status recovery_hand_over(planted_status status, planted_recovery *made,
                                  planted_recovery **recovery) {
    *recovery = status == PLANTED_OK ? made : NULL;
    if (!*recovery) planted_recovery_free(made);
    return status;
}

float *recovery_active_columns(const planted_recovery *r, Arena *arena) {
    float *active = NEW(arena, float, r->length);
    for (int64_t j = 0; active && j < r->length; j++)
        active[j] = whitener_diagonal(&r->whitener, j) > 0 ? 1.0f : 0.0f;
    return active;
}

planted_status planted_recovery_set_names(planted_recovery *r, const char *const *names,
                                          int64_t count, planted_error *error) {
    if (!r || !names) return BAD_CALL(error, "the recovery or the names are NULL");
    if (count != r->length)
        return BAD_CALL(error, "there are %" PRId64 " names for %" PRId64 " columns", count,
                        r->length);
    const char **copies = NEW(&r->arena, const char *, count);
    for (int64_t j = 0; copies && j < count; j++) {
        if (!names[j]) return BAD_CALL(error, "name %" PRId64 " is NULL", j + 1);
        copies[j] = CLONE(&r->arena, char, names[j], (int64_t)strlen(names[j]) + 1);
    }
    TRY(arena_check(&r->arena, error));
    r->names = copies;
    return PLANTED_OK;
}

static planted_status describe(const Job *job, const planted_recovery *r) {
    if (!r) return BAD_CALL(job->error, "the recovery is NULL");
    planted_result *result = job->result;
    const int64_t n = r->length;
    result_number(result, &recovery_keys.components, r->count);
    result_number(result, &recovery_keys.columns, (double)n);
    result_text(result, &recovery_keys.standing, recovery_standing(r));
    double *shape = result_new_vector(result, &recovery_keys.shape, r->shape.axes),
           *amplitudes = result_new_vector(result, &recovery_keys.amplitudes, r->count),
           *estimates =
               result_new_matrix(result, &recovery_keys.estimates, PLANTED_FLOAT64, r->count, n);
    TRY(job_memory(job));
    for (int axis = 0; axis < r->shape.axes; axis++)
        shape[axis] = (double)r->shape.extent[axis];
    /* In multiples of the noise, so that no square overflows. */
    for (int64_t i = 0; i < r->count * n; i++)
        amplitudes[i / n] += square(r->estimates[i] / r->noise);
    for (int k = 0; k < r->count; k++)
        amplitudes[k] = r->noise * sqrt(amplitudes[k]);
    COPY(estimates, r->estimates, r->count * n);
    result_vector(result, &recovery_keys.mean, r->mean, n);
    result_vector(result, &recovery_keys.clean_mean, r->clean_mean, n);
    for (int64_t j = 0; r->names && j < n; j++)
        result_append(result, &recovery_keys.column_names, "%s", r->names[j]);
    return PLANTED_OK;
}

planted_status planted_recovery_describe(const planted_recovery *recovery, planted_result **result,
                                         planted_error *error) {
    Job job;
    const planted_status status = job_begin(&job, &recovery_apply_schema, NULL, result, error);
    return job_end(&job, status == PLANTED_OK ? describe(&job, recovery) : status);
}
