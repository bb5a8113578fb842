/* What a recovery keeps, to score and denoise samples. It models a row as
 *
 *   mean + the sum of z_j shrinkage_j estimate_j + remainder + noise,
 *
 * with standard normal z_j. The whitener, divided by `noise`, takes the noise to variance 1. */
#ifndef PLANTED_SPIKE_FITTED_RECOVERY_H
#define PLANTED_SPIKE_FITTED_RECOVERY_H

#include "linalg/whitener.h"
#include "planted/recovery.h"
#include "spike/choices.h"
#include "spike/fitted/remainder.h"

struct planted_recovery {
    Arena arena;
    Shape shape;
    int64_t length;
    int count;
    double *mean, *clean_mean; /* what is subtracted from a row, and what is added back */
    double *estimates;         /* count x length, with their amplitudes */
    /* A spike's posterior mean over its estimate: the cosine between them, or less beside a
     * remainder. */
    double shrinkages[COMPONENTS_MAX];
    Whitener whitener;
    double noise;
    bool uneven_rows;
    bool is_unfounded; /* the tests found no signal, or none of them was valid */
    Remainder remainder;
    const char **names; /* of the columns, or NULL */
};

static inline const char *recovery_standing(const planted_recovery *recovery) {
    return recovery->is_unfounded ? "unfounded" : "fitted";
}

/* 1 for each column that takes part, and 0 for a constant one. NULL if memory runs out. */
float *recovery_active_columns(const planted_recovery *recovery, Arena *arena);

/* Gives the caller `made` if all went well, and otherwise frees it. */
planted_status recovery_hand_over(planted_status status, planted_recovery *made,
                                  planted_recovery **recovery);

#endif
