/* A sweep's folder as a record of finished rows, which survives a kill at any moment.
 *
 * Each process appends to a file of its own, so writers never meet and a torn line is always a last
 * one. Each line carries a checksum that starts from the spec's and the version, so a damaged or
 * foreign line counts as not yet run. */
#ifndef PLANTED_SWEEP_JOURNAL_H
#define PLANTED_SWEEP_JOURNAL_H

#include "sweep/sweep.h"

#include <pthread.h>

typedef struct {
    const Sweep *sweep;
    const char *folder;
    uint32_t salt;
    int descriptor; /* -1 until there is something to write */
    pthread_mutex_t lock;
    int turn; /* the folder, open and locked; or -1 */
} Journal;

/* Claims the folder for this spec, or refuses it, and fills in its version and the rows that it
 * holds. */
planted_status journal_open(Sweep *sweep, const char *folder, Journal *journal);
/* Threads may call it at once. */
planted_status journal_append(Journal *journal, int64_t first_row, int64_t count,
                              planted_error *error);
void journal_close(Journal *journal);
/* Leaves one journal of all the rows in order, and nothing else that a run or a kill left. */
planted_status journal_compact(const Journal *journal);

/* Lets the next run have the folder. A zeroed journal will do. */
void journal_leave(Journal *journal);

#endif
