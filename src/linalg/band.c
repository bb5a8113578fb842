#include "linalg/band.h"

#include "base/numbers.h"

/* The entries of column i from the diagonal down. */
static int column_length(const Band *matrix, int i) {
    return matrix->size - i < BAND ? matrix->size - i : BAND;
}

bool band_factor(Band *m) {
    for (int i = 0; i < m->size; i++) {
        if (!(m->at[i][0] > 0)) return false;
        rescale(m->at[i], 1 / sqrt(m->at[i][0]), BAND);
        for (int k = 1; k < column_length(m, i); k++)
            for (int l = k; l < column_length(m, i); l++)
                m->at[i + k][l - k] -= m->at[i][k] * m->at[i][l];
    }
    return true;
}

void band_forward(const Band *factor, double *rows, int64_t columns) {
    for (int i = 0; i < factor->size; i++) {
        rescale(rows + i * columns, 1 / factor->at[i][0], columns);
        for (int k = 1; k < column_length(factor, i); k++)
            add_scaled(rows + (i + k) * columns, -factor->at[i][k], rows + i * columns, columns);
    }
}

void band_backward(const Band *factor, double *rows, int64_t columns) {
    for (int i = factor->size - 1; i >= 0; i--) {
        for (int k = 1; k < column_length(factor, i); k++)
            add_scaled(rows + i * columns, -factor->at[i][k], rows + (i + k) * columns, columns);
        rescale(rows + i * columns, 1 / factor->at[i][0], columns);
    }
}

Band band_inverse(const Band *factor) {
    Band inverse = {.size = factor->size};
    for (int i = factor->size - 1; i >= 0; i--) {
        const double pivot = 1 / factor->at[i][0];
        for (int l = column_length(factor, i) - 1; l >= 0; l--) {
            double sum = l == 0 ? pivot : 0;
            for (int k = 1; k < column_length(factor, i); k++)
                sum -= factor->at[i][k] *
                       (k < l ? inverse.at[i + k][l - k] : inverse.at[i + l][k - l]);
            inverse.at[i][l] = sum * pivot;
        }
    }
    return inverse;
}

double band_form(const Band *matrix, const double *x) {
    double sum = 0;
    for (int i = 0; i < matrix->size; i++)
        for (int k = 0; k < column_length(matrix, i); k++)
            sum += (k ? 2 : 1) * matrix->at[i][k] * x[i] * x[i + k];
    return sum;
}

double band_trace(const Band *a, const Band *b) {
    double sum = 0;
    for (int i = 0; i < a->size; i++)
        for (int k = 0; k < column_length(a, i); k++)
            sum += (k ? 2 : 1) * a->at[i][k] * b->at[i][k];
    return sum;
}
