/* The data, and any background beside them, as sets of rows over the same columns. */
#ifndef PLANTED_SPIKE_DATA_SAMPLES_H
#define PLANTED_SPIKE_DATA_SAMPLES_H

#include "base/shape.h"
#include "spike/data/flaws.h"

enum { DATA, BACKGROUND, SETS_MAX };

typedef struct {
    const Job *job;
    int set_count;
    DataMatrix sets[SETS_MAX];
    Flaws flaws[SETS_MAX];
    bool keep_outliers, flaws_sought;
    Shape shape; /* of one sample, without axes of extent 1 */
    int64_t length, active_count;
    float *active; /* 1 for each column that takes part, and 0 for each constant one */
    double unit;   /* the root mean square of a cell of the data, in the user's units */
} Samples;

typedef struct {
    const planted_matrix *data, *background; /* `background` may be NULL */
    Share share;
    Shape shape;
    bool center, keep_outliers;
} SampleSource;

planted_status samples_open(const Job *job, const SampleSource *source, Samples *samples);

/* Looks for flaws, unless that has been done. Sets `changed` if there are any. */
planted_status samples_find_flaws(Samples *samples, bool *changed);

/* Gives up the columns that are constant in either set, not only those that are in both. */
void samples_drop_unshared_columns(Samples *samples);

/* Adds white noise of these levels, in multiples of `unit`, to every set. NULL takes it away. */
planted_status samples_dither(Samples *samples, const float *levels);

/* Takes a set's standardised entries to multiples of `unit`, in which the noise models work. */
static inline double set_scale(const Samples *samples, int set) {
    return 1 / (samples->sets[set].gain * samples->unit);
}

static inline bool samples_miss_cells(const Samples *samples) {
    return samples->sets[DATA].missing.share + samples->sets[BACKGROUND].missing.share > 0;
}

/* Zeros in a share s of the cells add 3 s/(1 - s) to the kurtosis. Up to this share that is 0.03,
 * far inside what the Gaussian theory tolerates. */
static const double negligible_missing_share = 0.01;
static inline bool samples_miss_many_cells(const Samples *samples) {
    return samples->sets[DATA].missing.share + samples->sets[BACKGROUND].missing.share >
           negligible_missing_share;
}

/* Whether the data have missing cells that are not imputed, and so hold zeros. */
static inline bool has_zeroed_cells(const DataMatrix *data) {
    return data->missing.share > 0 && !data->missing.imputed;
}

/* A residual is scaled up by 1/(1 - leverage). This cap keeps the factor at 10, for a row that all
 * but determines the fit. */
static const double leverage_max = 0.9;

/* A test may learn a direction from two rows in three, and try it on the third. It is valid for any
 * split, and bench/spike_constants.py shows the power of others. */
typedef enum { NO_ROWS, ALL_ROWS, TRAINING_ROWS, HELD_OUT_ROWS } Part;
enum { ROWS_PER_HELD_OUT = 3 };

static inline bool part_has(Part part, int64_t row_number) {
    return part == ALL_ROWS ||
           part == (row_number % ROWS_PER_HELD_OUT == 1 ? HELD_OUT_ROWS : TRAINING_ROWS);
}

typedef struct {
    Part of[SETS_MAX];
} Selection;

static inline Selection all_sets(const Samples *samples) {
    return (Selection){{ALL_ROWS, samples->set_count > 1 ? ALL_ROWS : NO_ROWS}};
}

/* The selected rows, less one for each mean. */
double selection_freedom(const Samples *samples, Selection selection);

#endif
