/* A sweep as its spec lays it out. A cell is one case at one point of the grid. */
#ifndef PLANTED_SWEEP_SWEEP_H
#define PLANTED_SWEEP_SWEEP_H

#include "base/pool.h"
#include "planted/planted.h"
#include "sweep/schemas.h"

enum { KEYS_MAX = 64, MEASURES_MAX = 8, CELLS_MAX = 100000, VALUES_MAX = 1 << 27 };

typedef enum {
    MEASURE_PLAIN, /* NaN is a missing value */
    MEASURE_SHARE, /* 0 or 1 */
    MEASURE_TIME   /* NaN means later than any time seen */
} MeasureKind;

typedef struct {
    const char *name;
    MeasureKind kind;
} Measure;

typedef struct {
    const char **values; /* for each key of the sweep, as on the command line; NULL if unset */
    uint64_t seed;
    /* Set by the experiment's `prepare`: */
    double cost;   /* of one trial, in rough nanoseconds; only the ratios matter */
    int64_t block; /* trials that run together */
    int64_t steps; /* of a run, if it has any */
    const void *inputs;
} Cell;

typedef struct Experiment Experiment;
typedef struct InputFile InputFile;

typedef struct {
    const Job *job;
    const Experiment *experiment;
    const char *settings; /* that the experiment has, as in "a|b" */
    const char *spec_folder;
    int64_t trials, cell_count;
    int case_keys, varying_count, key_count; /* where the keys of the cases, grid and rest end */
    const char *keys[KEYS_MAX];
    Cell *cells;
    planted_options *header, *plot;
    InputFile *files;
    Memo *memo;
    const char *identity;       /* JSON of all that decides the trials */
    const char *first_identity; /* the same as version 1 had it, blind to external weights */
    int version;                /* of the folder's format, once it is open */
    int64_t warned_cells;
    int measure_count;
    int64_t records; /* values over time, which follow a trial's measures */
    double *rows;    /* for each cell its trials, and then a row for the theory */
    bool *done;
} Sweep;

static inline int64_t sweep_width(const Sweep *sweep) {
    return sweep->measure_count + sweep->records;
}
static inline int64_t sweep_row_count(const Sweep *sweep) {
    return sweep->cell_count * (sweep->trials + 1);
}
static inline double *sweep_row(const Sweep *sweep, int64_t cell, int64_t trial) {
    return sweep->rows + (cell * (sweep->trials + 1) + trial) * sweep_width(sweep);
}

/* Reads the spec and checks every cell. Pair it with `sweep_release`, even after a failure. */
planted_status sweep_read(const Job *job, const char *text, const char *spec_folder, Sweep *sweep);
void sweep_release(Sweep *sweep);

/* The position of a key, or -1. */
int sweep_key(const Sweep *sweep, const char *name);
const char *cell_value(const Sweep *sweep, const Cell *cell, const char *name);
double cell_number(const Sweep *sweep, const Cell *cell, const char *name, double otherwise);
/* As in "dim = 25, inputs = cube", or a case's label. */
const char *cell_name(const Sweep *sweep, const Cell *cell);

/* Decides what the figure shows, and reports that. */

planted_status sweep_choose_view(const Sweep *sweep);

/* Writes the tables of a finished sweep, and reports its summary. */
planted_status sweep_write_tables(const Sweep *sweep, const char *folder);

#endif
