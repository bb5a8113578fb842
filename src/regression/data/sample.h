/* The rows and columns that one fit sees, whitened. */
#ifndef PLANTED_REGRESSION_DATA_SAMPLE_H
#define PLANTED_REGRESSION_DATA_SAMPLE_H

#include "base/job.h"
#include "kernels/kernels.h"
#include "regression/data/response.h"

/* Standardised columns, and a response that is standardised too under least squares. */
typedef struct {
    const Job *job;
    const double *x, *y;
    int64_t rows, width;
    Family family;
    const double *gram; /* x'x, or NULL */
} Dataset;

/* Some rows and columns of a dataset. NULL stands for all. */
typedef struct {
    const int64_t *rows, *columns;
    int64_t row_count, column_count;
} Subset;

static inline Subset whole_dataset(const Dataset *dataset) {
    return (Subset){NULL, NULL, dataset->rows, dataset->width};
}

static inline int64_t subset_row(const Subset *subset, int64_t i) {
    return subset->rows ? subset->rows[i] : i;
}

static inline int64_t subset_column(const Subset *subset, int64_t j) {
    return subset->columns ? subset->columns[j] : j;
}

/* A subset, in its principal components. Whitening leaves nothing badly scaled, so the heavy
 * products can run in single precision. */
typedef struct {
    const Job *job;
    Subset subset;
    Response response;
    int64_t rank;
    const float *z;          /* rows x rank: principal components of unit mean square */
    const double *axes;      /* rank x columns: their unit directions */
    const double *variances; /* along them, from the largest down */
} Sample;

planted_status sample_whiten(const Dataset *dataset, Subset subset, Sample *sample);

/* The R^2 of least squares on the sample's columns; NaN if memory runs out. */
double sample_linear_r2(const Sample *sample);

/* `count` rows drawn without replacement, and the first `rank` components. */
planted_status sample_draw(const Sample *sample, int64_t count, int64_t rank, Sample *drawn);

static inline Rows sample_rows(const Sample *s) {
    return (Rows){s->z, s->response.rows, s->rank, s->rank};
}

/* out = the sum over rows of (weight - shift) z */
void sample_moment(const Sample *sample, const double *weights, double shift, double *out);

/* Between a unit direction among the components and coefficients on all the dataset's columns. */
void sample_coefficients(const Sample *sample, const double *direction, double *coefficients,
                         int64_t width);
void sample_direction(const Sample *sample, const double *coefficients, double *direction);

#endif
