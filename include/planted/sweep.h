/* Sweeps: an experiment over a grid of settings, with many trials in each cell. docs/sweeps.md
 * describes the spec and the files. */
#ifndef PLANTED_SWEEP_H
#define PLANTED_SWEEP_H

#include "planted/options.h"
#include "planted/result.h"

PLANTED_BEGIN_DECLARATIONS

/* From the schema, by `make docs`.
 * Options:
 *   shard                 Run only part I of N, and write no tables; I may count from 0 or from
 *                         1
 *   merge                 Run nothing: write the tables from finished shards (true|false;
 *                         default: false)
 *   seed                  Seed of the random numbers (default: the spec's)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   experiment            sgd, spike, index, two-layer or phase-retrieval (text)
 *   cells                 The cases times the points of the grid (integer)
 *   trials                The trials in each cell (integer)
 *   trials_run            The trials that this call ran (integer)
 *   trials_resumed        The trials that the folder already held (integer)
 *   keys                  Unless it is a shard, as are the rest: the settings that differ
 *                         between cells (texts)
 *   case_keys             How many of them, from the first, come from the cases (number)
 *   settings              Their values, by cell and then by key (texts)
 *   summary_columns       The names of the summary's columns (texts)
 *   summary               A row of statistics for each cell (matrix)
 *   measures              A row for each cell and then measure, and a column for each trial
 *                         (matrix)
 *   recorded              With records, as are the next four: overlap or risk (text)
 *   steps                 Each cell's steps (vector)
 *   trajectory            A row of records for each trial of each cell (matrix)
 *   median_trajectory     A row of their medians for each cell (matrix)
 *   predicted_trajectory  The same by the cell's ODE; NaN where it has none (matrix)
 *   plot_x                The key along the figure's x axis (text)
 *   plot_y                The measure that the figure shows (text)
 *   plot_statistic        Which statistic of it: mean, median or share (text)
 *   plot_phase            The key along a phase diagram's y axis (text)
 *   plot_panels           The key that divides the figure into panels (text)
 *   plot_log              Which axes are logarithmic (text)
 *   plot_title            The figure's title (text) */
PLANTED_API planted_options *planted_sweep_options_create(void);

/* Runs whichever trials `folder` does not yet hold, and then writes trials.csv and summary.csv
 * there. `spec` is JSON text; the files that it names are relative to `spec_folder`, or to the
 * working folder if that is NULL. After a failure or a cancellation, the same call resumes. */
PLANTED_API planted_status planted_sweep_run(const char *spec, const char *spec_folder,
                                             const char *folder, const planted_options *options,
                                             planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
