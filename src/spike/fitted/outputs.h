/* The scores and the denoised data, written row by row. */
#ifndef PLANTED_SPIKE_FITTED_OUTPUTS_H
#define PLANTED_SPIKE_FITTED_OUTPUTS_H

#include "spike/fitted/row_model.h"

typedef struct {
    const planted_recovery *recovery;
    double *scores; /* rows x components; NULL if they are not wanted */
    void *denoised; /* rows x columns; likewise */
    planted_type type;

    const float *changes; /* rows x components, to add to the posterior's strengths; or NULL */

    RemainderFilter filter;
    RowModel for_scores, posterior;
    int64_t work_size;
} Outputs;

/* Takes the first five fields as given. `errors` are those of `model_for_posterior`. */
planted_status outputs_prepare(const Job *job, const double *errors, Outputs *outputs);

/* `row` is centred, in multiples of the recovery's noise, and is overwritten. `level` is its
 * noise's variance, or NaN to estimate that. */
void outputs_write(const Outputs *outputs, int64_t number, float *row, double level, float *work);

#endif
