/* Building a result. Keys are string literals. If memory runs out, the result's arena remembers it,
 * and the job fails when it ends. */
#ifndef PLANTED_BASE_RESULT_H
#define PLANTED_BASE_RESULT_H

#include "base/arena.h"
#include "planted/result.h"

typedef struct ResultEntry ResultEntry;

struct planted_result {
    Arena arena;
    ResultEntry *first;
};

void result_number(planted_result *result, const char *key, double value);
void result_text(planted_result *result, const char *key, const char *text);
void result_vector(planted_result *result, const char *key, const double *values, int64_t count);

/* Adds to a list of texts. `result_list` makes sure that the list exists, even if it stays empty.
 */
void result_append(planted_result *result, const char *key, const char *format, ...) PRINTF_LIKE(3);
void result_list(planted_result *result, const char *key);
#define result_warn(result, ...) result_append(result, "warnings", __VA_ARGS__)

/* Zeroed storage inside the result, for the job to fill. NULL if memory runs out. */
double *result_new_vector(planted_result *result, const char *key, int64_t count);
void *result_new_matrix(planted_result *result, const char *key, planted_type type, int64_t rows,
                        int64_t columns);

#endif
