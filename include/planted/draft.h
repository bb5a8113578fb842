/* Replacing a file so that a failure loses nothing. The library saves every file in this way, and a
 * front end may do the same for its own. */
#ifndef PLANTED_DRAFT_H
#define PLANTED_DRAFT_H

#include "planted/core.h"

PLANTED_BEGIN_DECLARATIONS

enum { PLANTED_PATH_MAX = 4096 };

typedef struct {
    char target[PLANTED_PATH_MAX]; /* what is replaced, with its links followed */
    char path[PLANTED_PATH_MAX];   /* where to write; remove it to give up */
    int is_stream;                 /* the target is a pipe or a device, and is written to */
} planted_draft;

/* Finds the target of `path`, and refuses one that is read-only. It makes no file. */
PLANTED_API planted_status planted_draft_check(const char *path, planted_draft *draft,
                                               planted_error *error);

/* The same, and makes an empty draft with the target's permissions. */
PLANTED_API planted_status planted_draft_create(const char *path, planted_draft *draft,
                                                planted_error *error);

/* Syncs the draft and moves it into place. The draft is gone even after a failure. */
PLANTED_API planted_status planted_draft_commit(const planted_draft *draft, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
