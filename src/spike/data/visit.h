/* A pass that hands the standardised rows to a function, a few at a time, and adds up what it
 * finds. The rows are cut by their numbers among those of all processes, and the sums are added in
 * order, so results do not depend on the threads. */
#ifndef PLANTED_SPIKE_DATA_VISIT_H
#define PLANTED_SPIKE_DATA_VISIT_H

#include "spike/data/matrix.h"

enum { VISIT_ROWS = PLANTED_SHARE_ROWS };

typedef struct {
    const DataMatrix *data;
    int64_t first, count; /* among this process's rows */
    int64_t number;       /* of the first row, among those of all processes */
    float *rows;          /* may be overwritten */
    float *scratch;
    double *sums;
} Tile;

typedef struct {
    void (*visit)(const void *context, const Tile *tile);
    const void *context;
    int64_t scratch_count, sum_count;
    /* One thread takes each run of this many rows, a multiple of VISIT_ROWS. With 0, the runs suit
     * a light task. */
    int64_t run_rows;
    /* If above zero, runs are skipped evenly to leave about this many cells. */
    int64_t cells_max;
    bool without_dither;
} Visitor;

/* Adds to `sums` what the tiles of all processes add to theirs. */
planted_status data_visit(const Job *job, DataMatrix *data, const Visitor *visitor, double *sums);

/* Finds `mean`, `energies` and `presence` again, for the present weights and missing cells. */
planted_status data_recentre(const Job *job, DataMatrix *data);

/* Sets the missing cells of the tile's row number i to a value. */
void tile_set_missing(const Tile *tile, int64_t i, float value, float *row);

#endif
