/* Spike recovery: a rank-one signal y under noise.
 *
 *   wishart:  Y = u y' + sigma Z, with one sample in each row
 *   wigner:   Y = y y' + nu H, square and symmetric */
#ifndef PLANTED_SPIKE_H
#define PLANTED_SPIKE_H

#include "planted/prior.h"

PLANTED_BEGIN_DECLARATIONS

PLANTED_API planted_options *planted_spike_options_create(void);

/* Gives the vector "estimate", which is y with its amplitude, and the report. `prior` may be NULL.
 * The data are read in place, and NaN marks a missing cell. */
PLANTED_API planted_status planted_spike_recover(const planted_matrix *data,
                                                 const planted_prior *prior,
                                                 const planted_options *options,
                                                 planted_result **result, planted_error *error);

/* The same, beside rows that hold the noise alone. They teach the noise, and give a permutation
 * test. `background` has the data's columns, or is NULL. */
PLANTED_API planted_status planted_spike_recover_against(
    const planted_matrix *data, const planted_matrix *background, const planted_prior *prior,
    const planted_options *options, planted_result **result, planted_error *error);

/* Replaces each of the values by its sum over all processes, which must all get the same bits. A
 * nonzero return cancels the job. */
typedef int (*planted_sum)(void *context, double *values, int64_t count);

/* The same recovery of Wishart data whose rows are split between processes. Each calls it with its
 * own rows, which start at `first_row` (from 0) of the whole, and otherwise with the same arguments
 * and kernels. All get the same result. If each share starts at a multiple of
 * PLANTED_SHARE_ROWS, the result is that of one process, to rounding; otherwise a resampled p-value
 * may come from other random draws. */
enum { PLANTED_SHARE_ROWS = 16 };
PLANTED_API planted_status planted_spike_recover_share(const planted_matrix *rows,
                                                       int64_t first_row, planted_sum sum,
                                                       void *context, const planted_prior *prior,
                                                       const planted_options *options,
                                                       planted_result **result,
                                                       planted_error *error);

/* Each process passes the whole background. */
PLANTED_API planted_status planted_spike_recover_share_against(
    const planted_matrix *rows, int64_t first_row, planted_sum sum, void *context,
    const planted_matrix *background, const planted_prior *prior, const planted_options *options,
    planted_result **result, planted_error *error);

/* Writes A v to `out` for each of the `count` contiguous rows v of `in`. A is the covariance of the
 * samples (wishart) or Y itself (wigner). A nonzero return cancels the job. */
typedef int (*planted_operator)(void *context, const float *in, int64_t count, float *out);

/* The same recovery, from products alone. The option "noise" is required. `degrees_of_freedom` is
 * the number of samples, less one if they were centred; the Wigner model takes 0. */
PLANTED_API planted_status planted_spike_recover_operator(
    planted_operator apply, void *context, int64_t length, int64_t degrees_of_freedom,
    const planted_prior *prior, const planted_options *options, planted_result **result,
    planted_error *error);

/* Gives the matrix "data" and the vector "truth". The spike is `spike`, a row or a column, or else
 * a draw from `prior`: give exactly one of them. The option "background-rows" adds the matrix
 * "background". */
PLANTED_API planted_options *planted_spike_simulate_options_create(void);
PLANTED_API planted_status planted_spike_simulate(const planted_prior *prior,
                                                  const planted_matrix *spike,
                                                  const planted_options *options,
                                                  planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
