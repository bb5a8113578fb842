/* Running a sweep with the whole team, and reading its result. */
#ifndef CLI_SWEEPS_H
#define CLI_SWEEPS_H

#include "call.h"

/* Leaves the result in the call. It has a summary only on the first rank, and not for a shard. */
planted_status run_sweep(Call *call, const char *spec, const char *spec_folder, const char *folder);

static inline int64_t cell_count(const planted_result *sweep) {
    return (int64_t)planted_result_number(sweep, "cells");
}
/* A cell's value of a key that varies; "" for any other key, or for NULL. */
const char *cell_setting(const planted_result *sweep, int64_t cell, const char *key);
static inline bool cell_has(const planted_result *sweep, int64_t cell, const char *key,
                            const char *value) {
    return same(cell_setting(sweep, cell, key), value);
}
double cell_setting_number(const planted_result *sweep, int64_t cell, const char *key);
/* A cell's value of a measure in each trial; NULL if the sweep has no such measure. */
const double *cell_trials(const planted_result *sweep, int64_t cell, const char *measure);
/* From summary.csv's column MEASURE_STATISTIC. */
double cell_statistic(const planted_result *sweep, int64_t cell, const char *measure,
                      const char *statistic);

#endif
