/* The schemas of the spike jobs. base/schema.h explains the rows. */
#ifndef PLANTED_SPIKE_SCHEMAS_H
#define PLANTED_SPIKE_SCHEMAS_H

#include "base/schema.h"
#include "spike/choices.h"

/* The most vectors that a solver multiplies in one pass over the data. */
enum { BLOCK_MAX = 64 };

#define LATENT_SEARCHES (IS(METHOD_MAP) | IS(METHOD_MM) | IS(METHOD_LBFGS) | IS(METHOD_DESCENT))
/* These find several spikes at once. */
#define JOINT_METHODS (IS(METHOD_AUTO) | IS(METHOD_AMP) | IS(METHOD_PCA))
#define ITERATIVE_METHODS \
    (LATENT_SEARCHES | IS(METHOD_AMP) | IS(METHOD_POWER) | IS(METHOD_NONNEG) | IS(METHOD_SPARSE))

#define SCHEMA_FILE "spike/recover.def"
#define SCHEMA spike
#define SCHEMA_OPTIONS SpikeOptions
#define SCHEMA_JOB "spike"
#include "base/expand_schema.h"

#define SCHEMA_FILE "spike/fitted/apply.def"
#define SCHEMA recovery_apply
#define SCHEMA_OPTIONS RecoveryApplyOptions
#define SCHEMA_JOB "apply"
#include "base/expand_schema.h"

#define SCHEMA_FILE "spike/fitted/describe.def"
#define SCHEMA recovery
#include "base/expand_schema.h"

#define SCHEMA_FILE "spike/simulation/simulate.def"
#define SCHEMA spike_simulate
#define SCHEMA_OPTIONS SpikeSimulateOptions
#define SCHEMA_JOB "simulate spike"
#include "base/expand_schema.h"

#define SCHEMA_FILE "spike/theory/plan.def"
#define SCHEMA spike_plan
#define SCHEMA_OPTIONS SpikePlanOptions
#define SCHEMA_JOB "plan spike"
#include "base/expand_schema.h"

#define SCHEMA_FILE "spike/theory/landscape.def"
#define SCHEMA spike_landscape
#define SCHEMA_OPTIONS SpikeLandscapeOptions
#define SCHEMA_JOB "landscape spike"
#include "base/expand_schema.h"

#endif
