/* From R's values to the library's. Numbers are borrowed, not copied. */
#include "call.h"

#include <string.h>

void check(const Call *call, planted_status status) {
    if (status != PLANTED_OK) Rf_errorcall(R_NilValue, "%s", call->error.message);
}

static const char *name_at(SEXP list, R_xlen_t position) {
    return Rf_translateCharUTF8(STRING_ELT(Rf_getAttrib(list, R_NamesSymbol), position));
}

static SEXP element(SEXP list, const char *name) {
    for (R_xlen_t i = 0; i < Rf_xlength(list); i++)
        if (strcmp(name_at(list, i), name) == 0) return VECTOR_ELT(list, i);
    return R_NilValue;
}

/* What R_alloc gives lasts until the call returns. */
static const char **as_texts(SEXP texts) {
    const char **list = (const char **)R_alloc((size_t)Rf_xlength(texts) + 1, sizeof *list);
    for (R_xlen_t i = 0; i < Rf_xlength(texts); i++)
        list[i] = Rf_translateCharUTF8(STRING_ELT(texts, i));
    return list;
}

/* A vector is one column. NA is a NaN, and so a missing cell. */
static const planted_matrix *as_matrix(SEXP numbers) {
    planted_matrix *matrix = (planted_matrix *)R_alloc(1, sizeof *matrix);
    *matrix = (planted_matrix){REAL(numbers),
                               PLANTED_FLOAT64,
                               Rf_nrows(numbers),
                               Rf_ncols(numbers),
                               1,
                               Rf_nrows(numbers),
                               0};
    return matrix;
}

static planted_status add_column(Call *call, const char *name, SEXP column) {
    planted_table *table = call->given.table;
    if (!Rf_isFactor(column))
        return planted_table_add_numbers(table, &name, as_matrix(column), &call->error);
    int32_t *codes = (int32_t *)R_alloc((size_t)Rf_xlength(column), sizeof *codes);
    const int *given = INTEGER(column);
    for (R_xlen_t i = 0; i < Rf_xlength(column); i++)
        codes[i] = given[i] == NA_INTEGER ? -1 : given[i] - 1;
    return (Rf_inherits(column, "text") ? planted_table_add_text : planted_table_add_factor)(
        table, name, codes, as_texts(Rf_getAttrib(column, R_LevelsSymbol)), Rf_nlevels(column),
        &call->error);
}

static void read_table(Call *call, SEXP columns) {
    const R_xlen_t rows = Rf_xlength(columns) ? Rf_xlength(VECTOR_ELT(columns, 0)) : 0;
    check(call, planted_table_create(rows, &call->given.table, &call->error));
    for (R_xlen_t j = 0; j < Rf_xlength(columns); j++) {
        if (Rf_xlength(VECTOR_ELT(columns, j)) != rows)
            Rf_errorcall(R_NilValue, "column '%s' has another length than the first",
                         name_at(columns, j));
        check(call, add_column(call, name_at(columns, j), VECTOR_ELT(columns, j)));
    }
}

void read_arguments(Call *call, SEXP arguments) {
    Handles *given = &call->given;
    SEXP prior = element(arguments, "prior"), model = element(arguments, "model"),
         recovery = element(arguments, "recovery"), data = element(arguments, "data"),
         table = element(arguments, "table"), texts = element(arguments, "texts");
    if (!Rf_isNull(prior))
        check(call, planted_prior_from_bytes(RAW(prior), Rf_xlength(prior), NULL, 0, NULL,
                                             &given->prior, &call->error));
    if (!Rf_isNull(model))
        check(call,
              planted_model_from_bytes(RAW(model), Rf_xlength(model), &given->model, &call->error));
    if (!Rf_isNull(recovery))
        check(call, planted_recovery_from_bytes(RAW(recovery), Rf_xlength(recovery),
                                                &given->recovery, &call->error));
    if (!Rf_isNull(data)) call->data = as_matrix(data);
    if (!Rf_isNull(table)) read_table(call, table);
    call->texts = as_texts(texts);
    call->text_count = Rf_xlength(texts);
}

/* A text sets an option, and a matrix one of the job's optional arrays. */
void read_options(Call *call, SEXP options) {
    planted_options *own = call->given.options;
    planted_options_set_spelling(own, PLANTED_SPELL_R);
    for (R_xlen_t i = 0; i < Rf_xlength(options); i++) {
        SEXP value = VECTOR_ELT(options, i);
        check(call, Rf_isString(value) ? planted_options_set(own, name_at(options, i),
                                                             *as_texts(value), &call->error)
                                       : planted_options_set_input(own, name_at(options, i),
                                                                   as_matrix(value), &call->error));
    }
}
