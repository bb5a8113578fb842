/* A caller's options. Each is parsed as it is set, into the typed struct of the job's schema. */
#ifndef PLANTED_BASE_OPTIONS_H
#define PLANTED_BASE_OPTIONS_H

#include "base/memo.h"
#include "base/schema.h"

#include <stdatomic.h>

struct planted_options {
    Arena arena;
    const Schema *schema;
    char *values;       /* the schema's struct */
    const char **texts; /* each option as it was given, or NULL */
    planted_spelling spelling;
    planted_progress progress;
    void *progress_context;
    atomic_bool cancelled;
    Memo *sweep_memo; /* NULL unless the job is one of a sweep's, which share this */
};

/* For a job that has none. */
extern const Schema no_options;

/* NULL if memory runs out. */
planted_options *options_create(const Schema *schema);

/* Refuses the options of another job, a missing one, and any that is given but does not apply. */
planted_status options_check(const planted_options *options, const Schema *schema,
                             planted_error *error);

/* The option of this name, or NULL. */
const OptionSpec *option_named(const Schema *schema, const char *name);

/* The value of an option that has no default of its own, or else `otherwise`. */
#define GIVEN_OR(options, field, otherwise) \
    ((options)->given.field ? (options)->field : (otherwise))

/* One job sets another's options by field, as in FIELD(SgdOptions, steps), and not by name. */
#define FIELD(Options, field) offsetof(Options, field)
planted_status option_set(planted_options *options, size_t field, const char *value,
                          planted_error *error);
planted_status option_set_number(planted_options *options, size_t field, double value,
                                 planted_error *error);
planted_status option_set_input(planted_options *options, size_t field, const planted_matrix *input,
                                planted_error *error);
/* Sets the option if it is given in `from`, which has the same schema. */
planted_status option_copy(planted_options *options, const planted_options *from, size_t field,
                           planted_error *error);

/* `spell_error` in the options' spelling. They may be NULL. */
planted_status options_spell_error(const planted_options *options, planted_status status,
                                   planted_error *error);

#endif
