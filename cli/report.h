/* What a finished call prints. */
#ifndef PLANTED_CLI_REPORT_H
#define PLANTED_CLI_REPORT_H

#include "call.h"

/* Warnings go to standard error, and the report, as JSON or as text, to standard output. */
void print_report(const Call *call);

/* Shorthands on the call's result. */
static inline double number(const Call *call, const char *key) {
    return planted_result_number(call->result, key);
}

static inline const char *text(const Call *call, const char *key) {
    return planted_result_text(call->result, key);
}

static inline const double *vector(const Call *call, const char *key, int64_t *count) {
    return planted_result_vector(call->result, key, count);
}

/* One line of a text report: a label, and a value. */
void print_line(const char *label, const char *format, ...) PRINTF_LIKE(2);

/* The positions of up to `most` nonzero values, from the largest in size down. Returns how many. */
int largest_first(const double *values, int64_t count, int64_t *order, int most);

/* Numbers among the call's extra keys. */
void add_number(const Call *call, const char *key, double value);
double added_number(const Call *call, const char *key);

/* JSON has no NaN, so it gets null; whole numbers stay whole. */
json_t *json_from_number(double value);

#endif
