/* A sum's value and Jacobian, on a few rows at a time. */
#ifndef PLANTED_REGRESSION_PURSUIT_TILES_H
#define PLANTED_REGRESSION_PURSUIT_TILES_H

#include "regression/pursuit/sum.h"

enum { TILE_ROWS = 64 };

typedef struct {
    const Sum *sum;
    Layout layout;
    int64_t pitch; /* of the Jacobian's rows */
    float *span, *effects;

    /* The rows that were loaded. A caller may move them before it evaluates them. */
    int64_t count, rows[TILE_ROWS];
    float *z, *linear;
    double cells[TILE_ROWS][SUM_TERMS_MAX]; /* each term's input; a ridge term's once evaluated */

    float indices[SPAN_MAX][TILE_ROWS], linear_values[TILE_ROWS];
    double values[TILE_ROWS]; /* without the offset */
    float *jacobian;
    int32_t segments[TILE_ROWS][SUM_TERMS_MAX]; /* where its entries for each curve begin */
    RowFit fits[TILE_ROWS];                     /* set by `tile_weigh` */
} Tile;

/* NULL if memory runs out. */
Tile *tile_create(const Sum *sum);

/* Turns to another sum of the same layout, or to the same one after a change. */
void tile_use(Tile *tile, const Sum *sum);

/* Loads the rows from place `first` on, as many as fit. */
void tile_load(Tile *tile, const Subset *rows, int64_t first);

/* Sets `values`. A row beyond a curve's range is taken as a prediction takes it. */
void tile_evaluate(Tile *tile);

/* Sets `values` and `jacobian`, for fitted rows. */
void tile_differentiate(Tile *tile);

/* The same, with each row of `jacobian` times the root of its information. Writes the Pearson
 * residuals. */
void tile_weigh(Tile *tile, float *residuals);

static inline RowFit tile_row(const Tile *tile, int64_t i) {
    return row_fit(&tile->sum->columns.sample->response, tile->rows[i], tile->values[i]);
}

static inline double tile_deviance(const Tile *tile, int64_t i, double mean) {
    const Response *response = &tile->sum->columns.sample->response;
    return weight_of(response, tile->rows[i]) *
           family_deviance(response->family, response->y[tile->rows[i]], mean);
}

/* Sets the entries of `values` that belong to these rows. */
planted_status sum_values(const Sum *sum, Subset rows, double *values);

#endif
