/* The high-precision values of tests/data/reference.json. */
#ifndef PLANTED_TESTS_REFERENCE_H
#define PLANTED_TESTS_REFERENCE_H

#include "checks.h"

#include <jansson.h>

#define CLOSED_FORM 1e-10
#define QUADRATURE 1e-7

/* The floor lets an exact zero be missed by rounding. */
#define assert_relative(got, wanted, tolerance) \
    assert_close(got, wanted, 1e-16 + (tolerance)*fabs(wanted))

static inline json_t *reference(const char *section) {
    static json_t *file;
    if (!file) file = json_load_file("tests/data/reference.json", 0, NULL);
    json_t *values = json_object_get(json_object_get(file, section), "values");
    assert_true(json_array_size(values) + json_object_size(values) > 0);
    return values;
}

static inline double field(const json_t *entry, const char *key) {
    assert_true(json_is_number(json_object_get(entry, key)));
    return json_number_value(json_object_get(entry, key));
}

static inline double item(const json_t *entry, const char *key, int position) {
    const json_t *value = json_array_get(json_object_get(entry, key), (size_t)position);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

/* Runs the next statement with `entry` set to each element of a section. */
#define FOR_EACH_ENTRY(section)                                                           \
    for (size_t position = 0; position < json_array_size(reference(section)); position++) \
        for (json_t *entry = json_array_get(reference(section), position); entry; entry = NULL)

#endif
