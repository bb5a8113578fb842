/* A prior's examples, and their division into rows that are fitted and rows that validate the fit.
 */
#ifndef PLANTED_PRIOR_FIT_EXAMPLES_H
#define PLANTED_PRIOR_FIT_EXAMPLES_H

#include "base/job.h"
#include "base/shape.h"
#include "kernels/kernels.h"

enum {
    EXAMPLES_MIN = 20, /* four in each fold */
    FOLDS = 5,
    HELD_OUT_MAX = 2000, /* a mean over these has a standard error of 2% of their spread */
    PLENTY = 16000       /* 250 rows for each of the most clusters that are tried */
};

/* A bit for each fold. An example that has neither bit lies in the gap between the two sides. */
typedef struct {
    uint8_t trains, validates;
} Roles;

typedef struct {
    const float *rows; /* of unit norm, in a random order */
    int64_t count, length;
    const int64_t *origins; /* each one's row in the caller's matrix */
    Shape shape;
    int64_t shift; /* how far copies are moved; 0 for no copies */
    int folds;
    Roles *roles;
    bool share_sources; /* so whole runs or groups are held out */
} Examples;

/* Sets the shape and the shift. */
planted_status plan_shifts(const Job *job, const Shape *shape, Examples *examples);

/* Sets the folds and the roles. `groups` is NULL, or has a label for each of the caller's `given`
 * rows. */
planted_status plan_hold_out(const Job *job, const planted_matrix *groups, int64_t given,
                             Examples *examples);

typedef struct {
    Rows training, held_out;
} Split;

/* The rows of a fold, with their shifted copies, from at most `training_max` training examples. */
planted_status split_examples(const Job *job, const Examples *examples, int fold,
                              int64_t training_max, Split *split);

/* Every example, with its shifted copies. */
planted_status all_examples(const Job *job, const Examples *examples, Rows *rows);

/* The training rows of the fold that has fewest, with their shifted copies. */
int64_t fewest_training_rows(const Examples *examples);

#endif
