/* Reading the caller's strided matrices. */
#ifndef PLANTED_BASE_MATRIX_H
#define PLANTED_BASE_MATRIX_H

#include "base/error.h"

static inline double matrix_at(const planted_matrix *matrix, int64_t row, int64_t column) {
    int64_t at = row * matrix->row_stride + column * matrix->column_stride;
    return matrix->type == PLANTED_FLOAT32 ? ((const float *)matrix->data)[at]
                                           : ((const double *)matrix->data)[at];
}

/* `what` names the matrix in the message, as in "the data". */
planted_status matrix_check(const planted_matrix *matrix, const char *what, planted_error *error);
planted_status matrix_check_finite(const planted_matrix *matrix, const char *what,
                                   planted_error *error);

/* Views a single row or column as a row. */
planted_status matrix_as_row(const planted_matrix *matrix, const char *what, planted_matrix *row,
                             planted_error *error);

void matrix_read_row(const planted_matrix *matrix, int64_t row, double *out);
void matrix_read_row_f32(const planted_matrix *matrix, int64_t row, float *out);

#endif
