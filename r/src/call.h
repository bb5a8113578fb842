/* One call of the library from R. Priors, models and recoveries cross over as their stored bytes,
 * so R objects hold no pointers, and survive saveRDS. */
#ifndef PLANTED_R_CALL_H
#define PLANTED_R_CALL_H

#include <planted/planted.h>

#define R_NO_REMAP
#include <Rinternals.h>

/* A job reads those of its arguments that it has, and may make a prior, a model or a recovery. */
typedef struct {
    planted_options *options;
    planted_table *table;
    planted_prior *prior;
    planted_model *model;
    planted_recovery *recovery;
} Handles;

typedef struct {
    Handles given, made;
    const planted_matrix *data;
    const char **texts;
    int64_t text_count;
    planted_result *result;
    planted_error error;
} Call;

typedef struct {
    const char *name;
    planted_options *(*create_options)(void); /* may be NULL */
    planted_status (*run)(Call *call);        /* it must not touch R */
} Job;

const Job *job_named(const char *name);

/* These may raise an R error, so the caller must free the call under R_ExecWithCleanup. */
void check(const Call *call, planted_status status);
void read_arguments(Call *call, SEXP arguments);
void read_options(Call *call, SEXP options);
SEXP outcome_as_list(Call *call);

#endif
