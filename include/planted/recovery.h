/* A fitted spike recovery, which scores and denoises new samples, and can be saved. */
#ifndef PLANTED_RECOVERY_H
#define PLANTED_RECOVERY_H

#include "planted/spike.h"

PLANTED_BEGIN_DECLARATIONS

/* Threads may share one, once its names are set. It keeps nothing of the data or the prior. */
typedef struct planted_recovery planted_recovery;

/* `planted_spike_recover` for Wishart data, which also gives the recovery. */
PLANTED_API planted_status planted_spike_fit(const planted_matrix *data, const planted_prior *prior,
                                             const planted_options *options,
                                             planted_recovery **recovery, planted_result **result,
                                             planted_error *error);

/* The same for `planted_spike_recover_share`. Every process must call this one, and all get the
 * same recovery. */
PLANTED_API planted_status planted_spike_fit_share(const planted_matrix *rows, int64_t first_row,
                                                   planted_sum sum, void *context,
                                                   const planted_prior *prior,
                                                   const planted_options *options,
                                                   planted_recovery **recovery,
                                                   planted_result **result, planted_error *error);

/* Copies a name for each column, to be saved with the recovery. */
PLANTED_API planted_status planted_recovery_set_names(planted_recovery *recovery,
                                                      const char *const *names, int64_t count,
                                                      planted_error *error);

/* Gives the counts "components" and "columns"; the vectors "shape", "amplitudes", "mean" and
 * "clean_mean"; the matrix "estimates"; the texts "column_names", if they were set; and "standing",
 * which is "unfounded" if the tests found no signal or were not valid, and otherwise "fitted". */
PLANTED_API planted_status planted_recovery_describe(const planted_recovery *recovery,
                                                     planted_result **result, planted_error *error);

/* From the schema, by `make docs`.
 * Inputs:
 *   recovery              A fitted recovery
 *   data                  New samples in rows; NaN is a missing cell
 * Options:
 *   with-scores           Give each sample's strengths (true|false; default: false)
 *   with-denoised         Give the posterior mean of the clean data (true|false; default: false)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   samples               The data's rows (integer)
 *   columns               The data's columns (integer)
 *   components            The recovery's spikes (integer)
 *   standing              unfounded if the fit found no signal or had no valid test, and
 *                         otherwise fitted (text)
 *   missing_cells         Cells that are NaN (integer)
 *   scores                With with-scores: each row's least-squares strength of each component;
 *                         NaN if its observed cells do not fix them (matrix)
 *   denoised              With with-denoised: the posterior mean of the clean data (matrix) */
PLANTED_API planted_options *planted_recovery_apply_options_create(void);

/* Gives the matrices "scores" and "denoised", as the options ask. The second has the data's type. A
 * row's results do not depend on the other rows. For the rows that were fitted, give the same
 * options to the fit instead, which allows for their part in it. */
PLANTED_API planted_status planted_recovery_apply(const planted_recovery *recovery,
                                                  const planted_matrix *data,
                                                  const planted_options *options,
                                                  planted_result **result, planted_error *error);

/* As a versioned safetensors file. An existing file is replaced only once the new one is whole. */
PLANTED_API planted_status planted_recovery_save(const planted_recovery *recovery, const char *path,
                                                 planted_error *error);
PLANTED_API planted_status planted_recovery_load(const char *path, planted_recovery **recovery,
                                                 planted_error *error);

/* The same file in the caller's memory, by the rules of `planted_model_to_bytes`. */
PLANTED_API planted_status planted_recovery_to_bytes(const planted_recovery *recovery, void *buffer,
                                                     int64_t capacity, int64_t *size,
                                                     planted_error *error);
PLANTED_API planted_status planted_recovery_from_bytes(const void *data, int64_t size,
                                                       planted_recovery **recovery,
                                                       planted_error *error);

PLANTED_API void planted_recovery_free(planted_recovery *recovery);

PLANTED_END_DECLARATIONS

#endif
