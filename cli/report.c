#include "report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

json_t *json_from_number(double value) {
    if (!isfinite(value)) return json_null();
    return must(value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value)
                                                            : json_real(value));
}

void add_number(const Call *call, const char *key, double value) {
    json_object_set_new(call->extra, key, json_from_number(value));
}

double added_number(const Call *call, const char *key) {
    return json_number_value(json_object_get(call->extra, key));
}

/* Only a text that is not UTF-8 fails, and such a text can come only from a flag. */
static json_t *json_from_text(const char *value) {
    json_t *string = json_string(value);
    return string ? string : json_null();
}

static json_t *json_from_row(const planted_matrix *matrix, int64_t row) {
    json_t *list = must(json_array());
    for (int64_t j = 0; j < matrix->columns; j++)
        json_array_append_new(list, json_from_number(planted_matrix_at(matrix, row, j)));
    return list;
}

static json_t *json_from_entry(const planted_result *result, const char *key) {
    planted_kind kind = planted_result_kind(result, key);
    planted_matrix matrix = planted_result_matrix(result, key);
    if (kind == PLANTED_NUMBER) return json_from_number(planted_result_number(result, key));
    if (kind == PLANTED_TEXT) return json_from_text(planted_result_text(result, key));
    if (kind == PLANTED_VECTOR) return json_from_row(&matrix, 0);
    int64_t count = 0;
    const char *const *texts = planted_result_texts(result, key, &count);
    json_t *list = must(json_array());
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(list, json_from_text(texts[i]));
    for (int64_t i = 0; i < matrix.rows; i++)
        json_array_append_new(list, json_from_row(&matrix, i));
    return list;
}

static void print_json(const Call *call) {
    const char *key = NULL;
    json_t *report = must(json_object());
    for (int i = 0; call->result && (key = planted_result_key(call->result, i)); i++)
        if (!planted_result_describe(call->result, key)->is_bulk)
            json_object_set_new(report, key, json_from_entry(call->result, key));
    json_object_update(report, call->extra);
    for (int64_t i = 0; i < reading_warning_count; i++)
        json_array_insert_new(json_object_get(report, "warnings"), (size_t)i,
                              json_from_text(reading_warnings[i]));
    json_dumpf(report, stdout, 0);
    putchar('\n');
    json_decref(report);
}

void print_report(const Call *call) {
    int64_t count = 0;
    const char *const *warnings =
        call->result ? planted_result_texts(call->result, "warnings", &count) : NULL;
    for (int64_t i = 0; !flag(call, "quiet") && i < reading_warning_count; i++)
        fprintf(stderr, "warning: %s\n", reading_warnings[i]);
    for (int64_t i = 0; !flag(call, "quiet") && i < count; i++)
        fprintf(stderr, "warning: %s\n", warnings[i]);
    const json_t *added = json_object_get(call->extra, "warnings");
    for (size_t i = 0; !flag(call, "quiet") && i < json_array_size(added); i++)
        fprintf(stderr, "warning: %s\n", json_string_value(json_array_get(added, i)));
    if (flag(call, "json")) print_json(call);
    if (flag(call, "json") || flag(call, "quiet")) return;
    call->command->print(call);
    if (added_number(call, "sample_axis") > 0)
        print_line("samples", "along axis %.0f of the file's array",
                   added_number(call, "sample_axis"));
}

void print_line(const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("  %-19s ", label);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

int largest_first(const double *values, int64_t count, int64_t *order, int most) {
    bool *taken = TAKE(bool, count);
    for (int found = 0; found < most; found++) {
        int64_t best = -1;
        for (int64_t j = 0; j < count; j++)
            if (!taken[j] && fabs(values[j]) > (best < 0 ? 0 : fabs(values[best]))) best = j;
        if (best < 0) return found;
        taken[order[found] = best] = true;
    }
    return most;
}
