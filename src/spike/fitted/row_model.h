/* A linear model of one centred row, in multiples of the recovery's noise: strengths z times
 * loadings, plus noise, plus perhaps a remainder. It gives z, and fills in missing cells. */
#ifndef PLANTED_SPIKE_FITTED_ROW_MODEL_H
#define PLANTED_SPIKE_FITTED_ROW_MODEL_H

#include "base/job.h"
#include "spike/fitted/recovery.h"

typedef struct {
    const planted_recovery *recovery;
    const RemainderFilter *filter;  /* or NULL */
    double factors[COMPONENTS_MAX]; /* a loading is its estimate times this */
    float *loadings, *whitened;     /* count x length */
    float *weighted;                /* `whitened` times the precision of all that is not loadings */
    double *axes, *values;          /* the eigenpairs of the precision that a row gives to z */
    int64_t active_count;
} RowModel;

/* For least squares: no prior on z, and no remainder. */
planted_status model_for_scores(const Job *job, const planted_recovery *recovery, RowModel *model);

/* For the posterior. A row that was fitted has lent its noise to the components, and so looks more
 * like them than it is. Message passing undoes that by its Onsager term, which adds each loading's
 * squared error to the precision of its strength. `errors` holds these, or is NULL for new rows. */
planted_status model_for_posterior(const Job *job, const planted_recovery *recovery,
                                   const RemainderFilter *filter, const double *errors,
                                   RowModel *model);

/* The floats of work that the functions below need. */
int64_t row_work_size(const RowModel *model);

typedef struct {
    float strengths[COMPONENTS_MAX];
    double level;    /* the noise's variance in this row; 0 for least squares */
    float *residual; /* whitened, with missing cells at their conditional mean; part of the work */
    float *spare;    /* the rest of the work, which is enough for a row and a filter */
} RowFit;

/* NaN marks a missing cell. */
RowFit fit_row(const RowModel *model, const float *row, double level, float *work);

/* The same, at the level that the row itself shows. */
RowFit fit_row_and_level(const RowModel *model, const float *row, float *work);

/* Adds to the strengths, and takes as much from the residual. */
void change_strengths(const RowModel *model, const float *changes, RowFit *fit);

/* Those that are not missing, in the columns that take part. */
int64_t observed_cells(const RowModel *model, const float *row);

/* Whether the row's observed cells fix its least-squares strengths. */
bool row_is_scorable(const RowModel *model, const float *row);

/* The posterior mean of the row without its noise. It uses up the fit's residual. */
void clean_row(const RowModel *model, const RowFit *fit, float *clean);

#endif
