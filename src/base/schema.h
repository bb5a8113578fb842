/* A job's schema is a .def file with a row for each of its inputs, options and result keys.
 * expand_schema.h makes C of it; the flags, the sweeps' settings and the docs follow from that.
 *
 *   ARGUMENT(name, help)                       an array or handle that the job's function takes
 *   INPUT(field, name, help)                   an optional array, set by name
 *   TEXT_OPTION(field, name, placeholder, default, help, ...)
 *   CHOICE_OPTION(Type, field, name, LIST, default, help, ...)           see base/choice.h
 *   SWITCH_OPTION(field, name, default, help, ...)
 *   INTEGER_OPTION(field, name, least, most, default, help, ...)
 *   NUMBER_OPTION(field, name, least, most, default, help, ...)
 *   KEY(kind, name, help)                      Number, Count, Text, Texts, Vector or Matrix
 *   BULK_KEY(kind, name, help)                 one for a file or a picture, not for a report
 *
 * A default is text, as a user would give it. Without one, an option that is not given is NULL, 0,
 * or for a number NaN. After the help may come REQUIRED, NOT_SWEPT and ONLY_WITH. */
#ifndef PLANTED_BASE_SCHEMA_H
#define PLANTED_BASE_SCHEMA_H

#include "base/choice.h"
#include "planted/options.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    OPTION_TEXT,
    OPTION_CHOICE,
    OPTION_SWITCH,
    OPTION_INTEGER,
    OPTION_NUMBER
} OptionKind;

typedef struct {
    planted_option_info info;
    size_t value_at, given_at; /* offsets in the job's struct of options */
    double low, high;
    const NamedValue *choices;
    size_t needs_at;
    uint32_t needs_one_of; /* a bit for each value of that choice; 0 if there is no condition */
    OptionKind kind;
    bool required, not_swept;
} OptionSpec;

typedef const planted_matrix *Input;

typedef struct {
    planted_input_info info;
    size_t value_at;
} InputSpec;

/* Each table ends with a NULL name, or a NULL key. */
typedef struct {
    const char *job;
    size_t size; /* of the struct of options */
    const OptionSpec *options;
    const InputSpec *inputs;
    const planted_key_info *const *keys;
} Schema;

/* A type for each kind of key, so that a value of another kind does not compile. */
typedef struct {
    planted_key_info info;
} NumberKey, CountKey;
typedef struct {
    planted_key_info info;
} TextKey;
typedef struct {
    planted_key_info info;
} TextsKey;
typedef struct {
    planted_key_info info;
} VectorKey;
typedef struct {
    planted_key_info info;
} MatrixKey;

#define NO_DEFAULT NULL
/* The bounds of an option that must be above zero, or has no upper limit. */
#define POSITIVE 1e-300
#define UNBOUNDED 1e300
/* Seeds travel as doubles, which hold every whole number below 2^53. */
#define SEED_MAX 9007199254740991.0

/* A constant as the text of a default. */
#define SPELT(constant) SPELT_OUT(constant)
#define SPELT_OUT(constant) #constant

#define REQUIRED .required = true
/* A sweep sets this option itself, or has no use for it. */
#define NOT_SWEPT .not_swept = true
/* The option may be given only while a choice has one of some values, as in IS(A) | IS(B). */
#define ONLY_WITH(field, values) \
    .needs_at = offsetof(SCHEMA_OPTIONS, field), .needs_one_of = (values)
#define IS(value) (1u << (value))

/* A row says what it puts in each place. expand_schema.h fills one place at a time. */
/* clang-format off */
#define OPTION_ROW(type, field, kind_, name_, placeholder_, default_, ...)                  \
    IN_VALUES(type field;)                                                                  \
    IN_GIVEN(bool field;)                                                                   \
    IN_OPTION_TABLE({.kind = (kind_), .value_at = offsetof(SCHEMA_OPTIONS, field),          \
                     .given_at = offsetof(SCHEMA_OPTIONS, given.field),                     \
                     .info.name = (name_), .info.placeholder = (placeholder_),              \
                     .info.default_value = (default_), .info.help = __VA_ARGS__},)
#define TEXT_OPTION(field, name, placeholder, default_, ...) \
    OPTION_ROW(const char *, field, OPTION_TEXT, name, placeholder, default_, __VA_ARGS__)
#define CHOICE_OPTION(Type, field, name, LIST, default_, ...)                               \
    OPTION_ROW(Type, field, OPTION_CHOICE, name, CHOICE_WORDS(LIST), default_, __VA_ARGS__, \
               .choices = CHOICES(LIST))
#define SWITCH_OPTION(field, name, default_, ...) \
    OPTION_ROW(bool, field, OPTION_SWITCH, name, NULL, default_, __VA_ARGS__)
#define INTEGER_OPTION(field, name, least, most, default_, ...)                  \
    OPTION_ROW(int64_t, field, OPTION_INTEGER, name, "N", default_, __VA_ARGS__, \
               .low = (least), .high = (most))
#define NUMBER_OPTION(field, name, least, most, default_, ...)                 \
    OPTION_ROW(double, field, OPTION_NUMBER, name, "X", default_, __VA_ARGS__, \
               .low = (least), .high = (most))
#define SEED_OPTION \
    INTEGER_OPTION(seed, "seed", 0, SEED_MAX, "0", "Seed of the random numbers", NOT_SWEPT)
#define THREADS_OPTION                                      \
    INTEGER_OPTION(threads, "threads", 1, 1024, NO_DEFAULT, \
                   "Threads to use (default: all); results do not depend on it", NOT_SWEPT)

#define ARGUMENT(name, help) IN_INPUT_TABLE({{name, help, true}, 0},)
#define INPUT(field, name, help)            \
    IN_VALUES(Input field;)                 \
    IN_INPUT_TABLE({{name, help, false}, offsetof(SCHEMA_OPTIONS, field)},)

#define KIND_Number PLANTED_NUMBER, false
#define KIND_Count PLANTED_NUMBER, true
#define KIND_Text PLANTED_TEXT, false
#define KIND_Texts PLANTED_TEXTS, false
#define KIND_Vector PLANTED_VECTOR, false
#define KIND_Matrix PLANTED_MATRIX, false
#define KEY_ROW(kind, name, is_bulk, help)                         \
    IN_KEY_TYPE(kind##Key name;)                                   \
    IN_KEYS(.name = {{#name, help, KIND_##kind, is_bulk}},)        \
    IN_KEY_TABLE(&SCHEMA_NAME(keys).name.info,)
#define KEY(kind, name, help) KEY_ROW(kind, name, false, help)
#define BULK_KEY(kind, name, help) KEY_ROW(kind, name, true, help)
/* clang-format on */

#define SCHEMA_NAME(suffix) SCHEMA_JOIN(SCHEMA, suffix)
#define SCHEMA_JOIN(stem, suffix) SCHEMA_JOINED(stem, suffix)
#define SCHEMA_JOINED(stem, suffix) stem##_##suffix

#define KEEP_ROW(...) __VA_ARGS__
#define SKIP_ROW(...)
#define IN_VALUES SKIP_ROW
#define IN_GIVEN SKIP_ROW
#define IN_OPTION_TABLE SKIP_ROW
#define IN_INPUT_TABLE SKIP_ROW
#define IN_KEY_TYPE SKIP_ROW
#define IN_KEYS SKIP_ROW
#define IN_KEY_TABLE SKIP_ROW

/* The job's struct of options, for the accessors that expand_schema.h makes. */
const void *options_values(const planted_options *options, const Schema *schema);

#endif
