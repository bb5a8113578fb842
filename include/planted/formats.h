/* The file formats that this build of the library reads, for a front end's help and dispatch. */
#ifndef PLANTED_FORMATS_H
#define PLANTED_FORMATS_H

#include "planted/core.h"

PLANTED_BEGIN_DECLARATIONS

/* Owned by the library. Later versions may add fields at the end. */
typedef struct {
    const char *name;    /* for a sentence, such as ".npy" or "IDX" */
    const char *endings; /* of its files' names, in any letter case, such as ".idx|.gz" */
    int holds_array;     /* `planted_array_load` reads it */
    int holds_prior;     /* `planted_prior_load` reads it */
} planted_format_info;

/* Format number `position`, from 0; NULL past the last. */
PLANTED_API const planted_format_info *planted_format_describe(int position);

/* Whether the name marks a file for `planted_array_load`, which reads it. A front end with readers
 * of its own, as for CSV, takes the other names. */
PLANTED_API int planted_array_claims(const char *path);

PLANTED_END_DECLARATIONS

#endif
