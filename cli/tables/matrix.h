/* A sheet as a matrix of numbers. */
#ifndef PLANTED_CLI_TABLES_MATRIX_H
#define PLANTED_CLI_TABLES_MATRIX_H

#include "tables/selection.h"
#include "tables/sheet.h"

typedef struct {
    bool may_have_gaps;
    bool holds_samples; /* so columns that are no channels may be set aside */
    bool is_transposed;
    Selection selection;
    int64_t width;     /* of the data that it must match, or 0. With that many columns, all stay */
    const char *label; /* a column that the caller has taken for itself, or NULL */
} MatrixRequest;

/* Drops the row names, and refuses any other cell that is no finite number. */
planted_status sheet_matrix(const Sheet *sheet, MatrixRequest request, Numbers *numbers);

#endif
