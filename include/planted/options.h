/* Named settings. Each job has its own `planted_JOB_options_create`, which returns NULL only when
 * memory runs out. The names are the command line's flags, and are listed above that function.
 * A job takes NULL for its defaults, and refuses an option that it would have to ignore. */
#ifndef PLANTED_OPTIONS_H
#define PLANTED_OPTIONS_H

#include "planted/result.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_options planted_options;

/* `value` is written as on the command line; a switch takes "true" or "false". */
PLANTED_API planted_status planted_options_set(planted_options *options, const char *name,
                                               const char *value, planted_error *error);
PLANTED_API planted_status planted_options_set_number(planted_options *options, const char *name,
                                                      double value, planted_error *error);

/* Gives one of the job's optional arrays, or with NULL takes it away. The view is copied, and its
 * numbers are borrowed. */
PLANTED_API planted_status planted_options_set_input(planted_options *options, const char *name,
                                                     const planted_matrix *input,
                                                     planted_error *error);

/* The value as it was set, or else the default, or else NULL. */
PLANTED_API const char *planted_options_get(const planted_options *options, const char *name);

/* How errors and warnings name an option. */
typedef enum {
    PLANTED_SPELL_FLAGS = 0,  /* --noise-model white, --no-center; the default */
    PLANTED_SPELL_PYTHON = 1, /* noise_model='white', center=False */
    PLANTED_SPELL_R = 2,      /* noise_model = "white", center = FALSE */
    PLANTED_SPELL_JSON = 3    /* "noise-model": "white", "center": false */
} planted_spelling;
PLANTED_API void planted_options_set_spelling(planted_options *options, planted_spelling spelling);

/* Called now and then on the job's calling thread, with the share of `stage` that is done.
 * A nonzero return cancels the job. */
typedef int (*planted_progress)(void *context, const char *stage, double fraction);
PLANTED_API void planted_options_set_progress(planted_options *options, planted_progress progress,
                                              void *context);

/* Cancels the jobs that use these options, now or later. Any thread or signal handler may call it.
 */
PLANTED_API void planted_options_cancel(planted_options *options);

/* Owned by the library. Later versions may add fields at the end. */
typedef struct {
    const char *name;
    const char *placeholder;   /* "N", or choices such as "wishart|wigner"; NULL for a switch */
    const char *default_value; /* NULL where `help` says what happens without it */
    const char *help;
} planted_option_info;

/* Owned by the library. Later versions may add fields at the end. */
typedef struct {
    const char *name;
    const char *help;
    int is_argument; /* of the job's function; otherwise `planted_options_set_input` takes it */
} planted_input_info;

/* These describe the job's options, its inputs, and the keys that its result may have. `position`
 * counts from 0, and past the last they give NULL. */
PLANTED_API const planted_option_info *planted_options_describe(const planted_options *options,
                                                                int position);
PLANTED_API const planted_input_info *planted_options_describe_input(const planted_options *options,
                                                                     int position);
PLANTED_API const planted_key_info *planted_options_describe_key(const planted_options *options,
                                                                 int position);

PLANTED_API void planted_options_free(planted_options *options);

PLANTED_END_DECLARATIONS

#endif
