/* Option tables. A job's table drives its C setters, its flags and the reference page. */
#ifndef PLANTED_BASE_OPTIONS_H
#define PLANTED_BASE_OPTIONS_H

#include "base/arena.h"
#include "planted/options.h"

#include <math.h>
#include <stdatomic.h>

typedef enum {
    OPTION_TEXT,
    OPTION_CHOICE,
    OPTION_SWITCH,
    OPTION_INTEGER,
    OPTION_NUMBER
} OptionKind;

typedef struct {
    planted_option_info info;
    OptionKind kind;
    double low, high;
    /* The option may be given only while the option `needs` has one of the values `among`. */
    const char *needs, *among;
} OptionSpec;

typedef struct {
    const char *job;
    const OptionSpec *specs;
    int count;
} OptionTable;

#define TEXT_OPTION(name, placeholder, preset, help) \
    .info = {name, placeholder, preset, help}, .kind = OPTION_TEXT
#define CHOICE_OPTION(name, choices, preset, help) \
    .info = {name, choices, preset, help}, .kind = OPTION_CHOICE
#define SWITCH_OPTION(name, preset, help) .info = {name, NULL, preset, help}, .kind = OPTION_SWITCH
#define INTEGER_OPTION(name, least, most, preset, help) \
    .info = {name, "N", preset, help}, .kind = OPTION_INTEGER, .low = (least), .high = (most)
#define NUMBER_OPTION(name, least, most, preset, help) \
    .info = {name, "X", preset, help}, .kind = OPTION_NUMBER, .low = (least), .high = (most)

/* A constant as the text of a default. */
#define SPELT(constant) SPELT_OUT(constant)
#define SPELT_OUT(constant) #constant

/* The bounds of an option that must be above zero. */
#define POSITIVE 1e-300
#define UNBOUNDED 1e300

#define SEED_MAX 9007199254740991.0
#define SEED_OPTION INTEGER_OPTION("seed", 0, SEED_MAX, "0", "Seed of the random streams")
#define THREADS_OPTION                       \
    INTEGER_OPTION("threads", 1, 1024, NULL, \
                   "Threads to use (default: all); results do not depend on it")

enum { OPTIONS_MAX = 32 };

struct planted_options {
    Arena arena;
    const OptionTable *table;
    const char *given[OPTIONS_MAX];
    planted_progress progress;
    void *progress_context;
    atomic_bool cancelled;
};

planted_options *options_create(const OptionTable *table);

/* Refuses the options of another job, and any that is given but does not apply. */
planted_status options_check(const planted_options *options, const OptionTable *table,
                             planted_error *error);
planted_status option_require(const planted_options *options, const char *name,
                              planted_error *error);

bool option_given(const planted_options *options, const char *name);
bool option_is(const planted_options *options, const char *name, const char *value);

/* The position of the value among the option's choices. */
int option_choice(const planted_options *options, const char *name);

/* `otherwise` stands in for an option that has neither a value nor a default. */
double option_number_or(const planted_options *options, const char *name, double otherwise);

static inline double option_number(const planted_options *options, const char *name) {
    return option_number_or(options, name, NAN);
}

static inline int64_t option_integer(const planted_options *options, const char *name) {
    return (int64_t)option_number_or(options, name, 0);
}

#endif
