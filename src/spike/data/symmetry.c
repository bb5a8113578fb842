#include "spike/data/symmetry.h"

#include "base/matrix.h"
#include "base/pager.h"

/* Mirror images may differ by this share of a typical entry: enough for numbers printed with five
 * digits, and far below the noise. */
static const double asymmetry_max = 1e-3;

/* Compares a strip of rows, from the diagonal on, with its mirror image. */
static planted_status check_strip(const planted_matrix *m, int64_t top, int64_t bottom,
                                  double slack, planted_error *error) {
    enum { BLOCK = 16, MIRROR_ROWS = 256 };
    for (int64_t left = top; left < m->columns; left += MIRROR_ROWS) {
        const int64_t right = smaller(left + MIRROR_ROWS, m->columns);
        for (int64_t first = top; first < bottom; first += BLOCK)
            for (int64_t j = left; j < right; j++)
                for (int64_t i = first, end = smaller(first + BLOCK, smaller(j, bottom)); i < end;
                     i++) {
                    double above = matrix_at(m, i, j), below = matrix_at(m, j, i);
                    if (fabs(above - below) > slack || !isnan(above) != !isnan(below))
                        return BAD_DATA(error,
                                        "a Wigner matrix must be symmetric, but row %" PRId64
                                        ", column %" PRId64 " holds %g and its mirror image %g",
                                        i + 1, j + 1, above, below);
                }
        if (m->streamed) pager_leave(&(Pager){m, left, .end = right});
    }
    if (m->streamed) pager_leave(&(Pager){m, .end = m->rows});
    return PLANTED_OK;
}

planted_status data_check_symmetric(const DataMatrix *data, planted_error *error) {
    const int64_t n = data->matrix.columns, height = 8 * pager_rows(&data->matrix);
    const double slack = asymmetry_max * sqrt(mean_of(data->energies, n) / (double)n) / data->gain;
    for (int64_t top = 0; top < n; top += height)
        TRY(check_strip(&data->matrix, top, smaller(top + height, n), slack, error));
    return PLANTED_OK;
}
