#include "spike/fitted/fitted_rows.h"

#include "linalg/vectors.h"

/* Learning skips rows once it has both this many, which give a variance to 4%, and this many
 * cells. */
enum { ROWS_WANTED = 1024, CELLS_WANTED = 1 << 21 };

float *fitted_row(const FittedRows *fitted, const Tile *tile, int64_t i) {
    const int64_t n = fitted->recovery->length;
    float *row = tile->rows + i * n;
    mix_f32(row, 1 / (tile->data->gain * fitted->recovery->noise), row, fitted->offset != NULL,
            fitted->offset ? fitted->offset : row, n);
    tile_set_missing(tile, i, NAN, row);
    for (int64_t j = 0; data_weight(tile->data, tile->first + i) == 0 && j < n; j++)
        row[j] = NAN;
    return row;
}

double fitted_level(const FittedRows *fitted, const Tile *tile, int64_t i) {
    const double weight = data_weight(tile->data, tile->first + i);
    return fitted->recovery->uneven_rows && weight > 0 ? 1 / weight : 1;
}

planted_status learning_pass(const FittedRows *fitted, Visitor visitor, double *sums) {
    Observation *o = fitted->observation;
    visitor.run_rows = 4 * VISIT_ROWS;
    visitor.cells_max = larger(CELLS_WANTED, ROWS_WANTED * o->length);
    visitor.without_dither = true;
    return data_visit(o->job, &o->samples.sets[DATA], &visitor, sums);
}
