/* Building a result, under the keys of the job's schema. If memory runs out, the result's arena
 * remembers it, and the job fails when it ends. */
#ifndef PLANTED_BASE_RESULT_H
#define PLANTED_BASE_RESULT_H

#include "base/arena.h"
#include "base/schema.h"

typedef struct ResultEntry ResultEntry;

struct planted_result {
    Arena arena;
    ResultEntry *first;
};

/* Every result has these two. */
extern const NumberKey seconds_key;
extern const TextsKey warnings_key;

void result_number(planted_result *result, const NumberKey *key, double value);
/* `text` may be NULL after a failed allocation, which fails the job. */
void result_text(planted_result *result, const TextKey *key, const char *text);
void result_vector(planted_result *result, const VectorKey *key, const double *values,
                   int64_t count);
/* Gives the single number NaN, which is null in JSON, in place of the vector. */
void result_withhold(planted_result *result, const VectorKey *key);

/* Adds to a list of texts. `result_list` makes the list exist, even if it stays empty. */
void result_append(planted_result *result, const TextsKey *key, const char *format, ...)
    PRINTF_LIKE(3);
void result_list(planted_result *result, const TextsKey *key);
#define result_warn(result, ...) result_append(result, &warnings_key, __VA_ARGS__)

/* Spells the options that any of its texts mention. `job_end` calls it. */
void result_spell(planted_result *result, planted_spelling spelling);

/* Zeroed storage inside the result, for the job to fill. NULL if memory runs out. */
double *result_new_vector(planted_result *result, const VectorKey *key, int64_t count);
void *result_new_matrix(planted_result *result, const MatrixKey *key, planted_type type,
                        int64_t rows, int64_t columns);

/* The public accessors, by key. */
static inline double number_in(const planted_result *result, const NumberKey *key) {
    return planted_result_number(result, key->info.name);
}

static inline const char *text_in(const planted_result *result, const TextKey *key) {
    return planted_result_text(result, key->info.name);
}

static inline const char *const *texts_in(const planted_result *result, const TextsKey *key,
                                          int64_t *count) {
    return planted_result_texts(result, key->info.name, count);
}

static inline const double *vector_in(const planted_result *result, const VectorKey *key,
                                      int64_t *count) {
    return planted_result_vector(result, key->info.name, count);
}

static inline planted_matrix matrix_in(const planted_result *result, const MatrixKey *key) {
    return planted_result_matrix(result, key->info.name);
}

#endif
