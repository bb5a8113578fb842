#include "base/matrix.h"

#include "base/numbers.h"
#include "base/pager.h"

planted_matrix planted_matrix_f32(const float *data, int64_t rows, int64_t columns) {
    return (planted_matrix){data, PLANTED_FLOAT32, rows, columns, columns, 1, false};
}

planted_matrix planted_matrix_f64(const double *data, int64_t rows, int64_t columns) {
    return (planted_matrix){data, PLANTED_FLOAT64, rows, columns, columns, 1, false};
}

double planted_matrix_at(const planted_matrix *matrix, int64_t row, int64_t column) {
    return matrix_at(matrix, row, column);
}

planted_status matrix_check(const planted_matrix *matrix, const char *what, planted_error *error) {
    if (!matrix) return BAD_CALL(error, "no matrix was given for %s", what);
    if (matrix->rows < 1 || matrix->columns < 1)
        return BAD_DATA(error, "there are no numbers in %s", what);
    if (!matrix->data) return BAD_CALL(error, "the pointer to %s is NULL", what);
    if (matrix->type != PLANTED_FLOAT32 && matrix->type != PLANTED_FLOAT64)
        return BAD_CALL(error, "%s must be float32 or float64", what);
    return PLANTED_OK;
}

planted_status matrix_check_finite(const planted_matrix *matrix, const char *what,
                                   planted_error *error) {
    TRY(matrix_check(matrix, what, error));
    Pager pager = {.matrix = matrix};
    for (int64_t i = 0; i < matrix->rows; i++) {
        pager_visit(&pager, i, 1);
        for (int64_t j = 0; j < matrix->columns; j++) {
            double value = matrix_at(matrix, i, j);
            if (!isfinite(value))
                return BAD_DATA(error, "row %" PRId64 ", column %" PRId64 " of %s is %s", i + 1,
                                j + 1, what, isnan(value) ? "NaN (missing)" : "infinite");
        }
    }
    pager_leave(&pager);
    return PLANTED_OK;
}

planted_status matrix_as_row(const planted_matrix *matrix, const char *what, planted_matrix *row,
                             planted_error *error) {
    TRY(matrix_check_finite(matrix, what, error));
    if (matrix->rows > 1 && matrix->columns > 1)
        return BAD_DATA(error, "%s must be one row or one column, not %" PRId64 " x %" PRId64, what,
                        matrix->rows, matrix->columns);
    *row = *matrix;
    if (matrix->rows > 1)
        *row = (planted_matrix){matrix->data,       matrix->type, 1, matrix->rows, 0,
                                matrix->row_stride, false};
    return PLANTED_OK;
}

void matrix_read_row(const planted_matrix *matrix, int64_t row, double *out) {
    const planted_matrix view = *matrix;
    for (int64_t j = 0; j < view.columns; j++)
        out[j] = matrix_at(&view, row, j);
}

void matrix_read_row_f32(const planted_matrix *matrix, int64_t row, float *out) {
    const planted_matrix view = *matrix;
    for (int64_t j = 0; j < view.columns; j++)
        out[j] = (float)matrix_at(&view, row, j);
}
