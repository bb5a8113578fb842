/* What a job found, as named values. The keys are those of the command line's JSON, and each job's
 * header lists them. Every result also has the texts "warnings" and the number "seconds".
 * What an accessor returns lives until the result is freed. */
#ifndef PLANTED_RESULT_H
#define PLANTED_RESULT_H

#include "planted/core.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_result planted_result;

typedef enum {
    PLANTED_ABSENT = 0,
    PLANTED_NUMBER = 1,
    PLANTED_TEXT = 2,
    PLANTED_VECTOR = 3,
    PLANTED_TEXTS = 4,
    PLANTED_MATRIX = 5
} planted_kind;

/* Owned by the library. Later versions may add fields at the end. */
typedef struct {
    const char *name;
    const char *help;
    planted_kind kind;
    int is_integer; /* a number that is whole, unless it is NaN or infinite */
    int is_bulk;    /* meant for a file or a picture, and left out of a printed report */
} planted_key_info;

/* A key is absent where it does not apply. A NaN under a key that is present is a figure that
 * applies, but that the job could not give or has withheld. */
PLANTED_API int planted_result_has(const planted_result *result, const char *key);
/* NULL for a key that is absent. */
PLANTED_API const planted_key_info *planted_result_describe(const planted_result *result,
                                                            const char *key);

/* Key number `position`, from 0; NULL past the last. */
PLANTED_API const char *planted_result_key(const planted_result *result, int position);
PLANTED_API planted_kind planted_result_kind(const planted_result *result, const char *key);

/* For a key that is absent or of another kind, these give NaN, or NULL and a count of 0.
 * `count` may be NULL. */
PLANTED_API double planted_result_number(const planted_result *result, const char *key);
PLANTED_API const char *planted_result_text(const planted_result *result, const char *key);
PLANTED_API const double *planted_result_vector(const planted_result *result, const char *key,
                                                int64_t *count);
PLANTED_API const char *const *planted_result_texts(const planted_result *result, const char *key,
                                                    int64_t *count);

/* Also gives a vector, as one row. */
PLANTED_API planted_matrix planted_result_matrix(const planted_result *result, const char *key);

PLANTED_API void planted_result_free(planted_result *result);

PLANTED_END_DECLARATIONS

#endif
