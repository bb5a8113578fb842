/* A table too large to copy. An even sample of its rows stands in for it wherever a design is
 * needed, and SGD alone reads it all. */
#ifndef PLANTED_REGRESSION_ONLINE_STREAMED_TABLE_H
#define PLANTED_REGRESSION_ONLINE_STREAMED_TABLE_H

#include "sgd/learner.h"
#include "table/design.h"

/* Gives the table itself unless it is streamed. */
planted_status sample_if_streamed(const Job *job, const planted_table *table,
                                  const planted_table **sample);

/* One pass over the whole table, of which the design holds a sample. It takes the complete rows in
 * a shuffled order, and counts them in `used`. */
planted_status stream_rows(const Job *job, const Design *design, Learner *learner, Rng *shuffle,
                           double decay, int64_t *used);

#endif
