/* The rows and columns that one fit sees, whitened. */
#ifndef PLANTED_REGRESSION_DATA_SAMPLE_H
#define PLANTED_REGRESSION_DATA_SAMPLE_H

#include "base/stripes.h"
#include "kernels/kernels.h"
#include "regression/data/response.h"

/* Standardised columns, and a response that is standardised too under least squares. */
typedef struct {
    const Job *job;
    const double *x;
    int64_t width, linear_width; /* as in the design */
    Response response;
    const double *gram; /* x'x, or NULL */
} Dataset;

/* Some of a dataset's rows or columns: those that are listed, or else a run. */
typedef struct {
    const int64_t *listed;
    int64_t count, first;
} Subset;

static inline int64_t subset_at(const Subset *subset, int64_t i) {
    return subset->listed ? subset->listed[i] : subset->first + i;
}

static inline Subset all_rows(const Dataset *dataset) {
    return (Subset){.count = dataset->response.rows};
}

static inline Subset index_columns(const Dataset *dataset) {
    return (Subset){NULL, dataset->width - dataset->linear_width, dataset->linear_width};
}

/* Some columns, as their principal components. Whitening leaves nothing badly scaled, so the heavy
 * products can run in single precision. */
typedef struct {
    Subset columns;
    int64_t rank;
    const float *z;          /* rows x rank: principal components of unit mean square */
    const double *axes;      /* rank x columns: their unit directions */
    const double *variances; /* along them, from the largest down */
    /* Under a prior the axes are not orthogonal, and the variances are the prior's. Then these
     * are what the axes are the inverse of, and a direction that fits; otherwise both are NULL. */
    const double *duals, *guess;
} Whitened;

typedef struct {
    const Job *job;
    Subset rows;
    Response response;
    Whitened x, linear; /* the columns of the index, and those outside it */
} Sample;

planted_status sample_whiten(const Dataset *dataset, Subset rows, Subset columns, Sample *sample);

/* The listed rows and the first `rank` components, which are not whitened afresh. */
planted_status sample_take(const Sample *sample, const int64_t *rows, int64_t count, int64_t rank,
                           Sample *taken);

/* The same for `count` rows that are drawn without replacement. */
planted_status sample_draw(const Sample *sample, int64_t count, int64_t rank, Sample *drawn);

static inline Rows sample_rows(const Sample *s) {
    return (Rows){s->x.z, s->response.rows, s->x.rank, s->x.rank};
}

static inline Stripes sample_stripes(const Sample *s) {
    return cut_few_stripes(s->job, s->response.rows, s->x.rank);
}

static inline Rows stripe_rows(const Sample *s, Stripe stripe) {
    return (Rows){s->x.z + stripe.first * s->x.rank, stripe.count, s->x.rank, s->x.rank};
}

/* out = z direction */
void sample_project(const Sample *sample, const float *direction, float *out);

/* out = the sum over rows of (weight - shift) z */
void sample_moment(const Sample *sample, const double *weights, double shift, double *out);

/* These add one component, or a combination of all, to coefficients on all the dataset's columns.
 */
void add_component(const Whitened *whitened, int64_t k, double amount, double *coefficients);
void add_coefficients(const Whitened *whitened, const double *combination, double *coefficients);

/* The unit direction among the components that such coefficients have. */
void direction_of(const Whitened *whitened, const double *coefficients, double *direction);

#endif
