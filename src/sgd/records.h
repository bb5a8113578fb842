/* The evenly spaced steps at which a run is recorded. */
#ifndef PLANTED_SGD_RECORDS_H
#define PLANTED_SGD_RECORDS_H

#include "base/result.h"

#include <math.h>

static inline double record_step(double steps, int64_t record, int64_t records) {
    return record ? round(steps * ((double)record / (double)(records - 1))) : 0;
}

/* NULL if memory runs out. */
static inline double *report_record_steps(planted_result *result, const VectorKey *key,
                                          int64_t steps, int64_t records) {
    double *times = result_new_vector(result, key, records);
    for (int64_t i = 0; times && i < records; i++)
        times[i] = record_step((double)steps, i, records);
    return times;
}

#endif
