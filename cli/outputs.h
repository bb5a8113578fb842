/* Output files. Each is drafted beside its place, and none replaces an existing file until the
 * whole command has succeeded. */
#ifndef PLANTED_CLI_OUTPUTS_H
#define PLANTED_CLI_OUTPUTS_H

#include "support.h"

#include <stdio.h>

/* Has the drafts removed if the process is interrupted or runs out of memory. */
void outputs_guard(void);

/* Whether two names lead to one file, which need not exist yet. */
bool same_file(const char *a, const char *b);

/* A pipe or a device. Without an ending, it gets CSV or PNG. */
bool is_stream(const char *path);

/* Fails early if `path` could not be written. */
planted_status output_check(const char *path);

/* Where to write what will become `path`. */
planted_status output_draft(const char *path, const char **draft);

planted_status output_open(const char *path, FILE **stream);
planted_status output_close(const char *path, FILE *stream);

/* Moves the drafts into place if `status` is success, and removes them otherwise. */
planted_status outputs_settle(planted_status status);

/* Writes .npy or .csv, by the ending. `shape` is kept only by .npy, and `header` only by .csv;
 * either may be NULL. */
planted_status write_matrix(const char *path, planted_matrix matrix, const int64_t *shape, int axes,
                            const char *header);

/* The step, and then a column for each trial. */
planted_status write_trajectories(const char *path, const double *steps, planted_matrix paths);

/* NaN becomes an empty cell. */
void print_csv(FILE *stream, planted_matrix matrix, const char *header);

/* `before`, then NAME1,NAME2,... up to `count`, then `after`. */
const char *numbered_header(const char *before, const char *name, int64_t count, const char *after);

/* The names as one line of CSV, in which each stays text. NULL for NULL. */
const char *named_header(const char *const *names, int64_t count);

planted_status write_prior(const char *path, const planted_prior *prior);

/* A vector becomes a 1-D array, or a single column. */
planted_status write_vector(const char *path, planted_matrix row);

#endif
