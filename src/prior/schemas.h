/* The schemas of the jobs on priors. base/schema.h explains the rows. */
#ifndef PLANTED_PRIOR_SCHEMAS_H
#define PLANTED_PRIOR_SCHEMAS_H

#include "base/schema.h"
#include "prior/mixture.h"

#define FIT_KINDS(X) X(FIT_MIXTURE, "mixture") X(FIT_VAE, "vae")
typedef enum { FIT_KINDS(AS_CONSTANT) } FitKind;

#define HOLD_OUTS(X) X(HOLD_OUT_AUTO, "auto") X(HOLD_OUT_ROWS, "rows") X(HOLD_OUT_RUNS, "runs")
typedef enum { HOLD_OUTS(AS_CONSTANT) } HoldOut;

#define SCHEMA_FILE "prior/describe.def"
#define SCHEMA prior
#include "base/expand_schema.h"

#define SCHEMA_FILE "prior/fit/fit.def"
#define SCHEMA prior_fit
#define SCHEMA_OPTIONS PriorFitOptions
#define SCHEMA_JOB "prior fit"
#include "base/expand_schema.h"

#define SCHEMA_FILE "prior/sample.def"
#define SCHEMA prior_sample
#define SCHEMA_OPTIONS PriorSampleOptions
#define SCHEMA_JOB "prior sample"
#include "base/expand_schema.h"

#endif
