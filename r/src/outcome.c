/* From a job's result, and what it made, to an R list. */
#include "call.h"

static SEXP as_strings(const char *const *texts, int64_t count) {
    SEXP strings = PROTECT(Rf_allocVector(STRSXP, count));
    for (int64_t i = 0; i < count; i++)
        SET_STRING_ELT(strings, i, Rf_mkCharCE(texts[i], CE_UTF8));
    UNPROTECT(1);
    return strings;
}

static double with_na(double number) {
    return ISNAN(number) ? NA_REAL : number;
}

static SEXP entry(const planted_result *result, const char *key) {
    const planted_kind kind = planted_result_kind(result, key);
    int64_t count = 0;
    const char *const *texts = planted_result_texts(result, key, &count);
    if (kind == PLANTED_NUMBER) return Rf_ScalarReal(with_na(planted_result_number(result, key)));
    if (kind == PLANTED_TEXT)
        return as_strings((const char *[]){planted_result_text(result, key)}, 1);
    if (kind == PLANTED_TEXTS) return as_strings(texts, count);
    const planted_matrix m = planted_result_matrix(result, key);
    SEXP numbers = kind == PLANTED_VECTOR ? Rf_allocVector(REALSXP, m.rows * m.columns)
                                          : Rf_allocMatrix(REALSXP, (int)m.rows, (int)m.columns);
    double *cells = REAL(numbers);
    for (int64_t i = 0; i < m.rows; i++)
        for (int64_t j = 0; j < m.columns; j++)
            cells[j * m.rows + i] = with_na(planted_matrix_at(&m, i, j));
    return numbers;
}

static planted_status write_made(Call *call, void *buffer, int64_t capacity, int64_t *size) {
    const Handles *made = &call->made;
    if (made->prior)
        return planted_prior_to_bytes(made->prior, buffer, capacity, size, &call->error);
    if (made->model)
        return planted_model_to_bytes(made->model, buffer, capacity, size, &call->error);
    return planted_recovery_to_bytes(made->recovery, buffer, capacity, size, &call->error);
}

static SEXP made_as_bytes(Call *call) {
    if (!call->made.prior && !call->made.model && !call->made.recovery) return R_NilValue;
    int64_t size = 0;
    check(call, write_made(call, NULL, 0, &size));
    SEXP bytes = Rf_allocVector(RAWSXP, size);
    check(call, write_made(call, RAW(bytes), size, &size));
    return bytes;
}

SEXP outcome_as_list(Call *call) {
    int count = 0;
    while (call->result && planted_result_key(call->result, count))
        count++;
    const char **keys = (const char **)R_alloc((size_t)count + 1, sizeof *keys);
    for (int i = 0; i < count; i++)
        keys[i] = planted_result_key(call->result, i);
    keys[count] = "";
    SEXP outcome = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"report", "bytes", ""}));
    SEXP report = SET_VECTOR_ELT(outcome, 0, Rf_mkNamed(VECSXP, keys));
    for (int i = 0; i < count; i++)
        SET_VECTOR_ELT(report, i, entry(call->result, keys[i]));
    SET_VECTOR_ELT(outcome, 1, made_as_bytes(call));
    UNPROTECT(1);
    return outcome;
}
