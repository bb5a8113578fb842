/* Sweeps: an experiment over a grid of settings, with many trials in each cell. docs/sweeps.md
 * describes the spec and the files. */
#ifndef PLANTED_SWEEP_H
#define PLANTED_SWEEP_H

#include "planted/options.h"
#include "planted/result.h"

PLANTED_BEGIN_DECLARATIONS

/* Runs whichever trials `folder` does not yet hold, and then writes trials.csv and summary.csv
 * there. `spec` is JSON text; the files that it names are relative to `spec_folder`, or to the
 * working folder if that is NULL. After a failure or a cancellation, the same call resumes. */
PLANTED_API planted_options *planted_sweep_options_create(void);
PLANTED_API planted_status planted_sweep_run(const char *spec, const char *spec_folder,
                                             const char *folder, const planted_options *options,
                                             planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
