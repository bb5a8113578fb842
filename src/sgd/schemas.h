/* The schemas of the SGD jobs. base/schema.h explains the rows. */
#ifndef PLANTED_SGD_SCHEMAS_H
#define PLANTED_SGD_SCHEMAS_H

#include "base/schema.h"
#include "link/link.h"
#include "random/law.h"

#define DEFAULT_STEPS 100000

#define STOPS(X) X(STOP_NEVER, "never") X(STOP_WEAK, "weak") X(STOP_STRONG, "strong")
typedef enum { STOPS(AS_CONSTANT) } Stop;

#define LOSSES(X) X(LOSS_SQUARE, "square") X(LOSS_CORRELATION, "correlation")
typedef enum { LOSSES(AS_CONSTANT) } Loss;

#define STEP_RULES(X) X(STEPS_AUTO, "auto") X(STEPS_PAPER, "paper") X(STEPS_DRIFT, "drift")
typedef enum { STEP_RULES(AS_CONSTANT) } StepRule;

#define RECOVERIES(X) \
    X(RECOVERY_AUTO, "auto") X(RECOVERY_SIGNED, "signed") X(RECOVERY_UNSIGNED, "unsigned")
typedef enum { RECOVERIES(AS_CONSTANT) } RecoverySign;

#define DIRECTIONS(X) X(DIRECTION_RANDOM, "random") X(DIRECTION_AXIS, "axis")
typedef enum { DIRECTIONS(AS_CONSTANT) } DirectionChoice;

#define ENGINES(X) X(ENGINE_AUTO, "auto") X(ENGINE_FULL, "full") X(ENGINE_REDUCED, "reduced")
typedef enum { ENGINES(AS_CONSTANT) } EngineChoice;

#define SCHEMA_FILE "sgd/run.def"
#define SCHEMA sgd
#define SCHEMA_OPTIONS SgdOptions
#define SCHEMA_JOB "sgd"
#include "base/expand_schema.h"

#define SCHEMA_FILE "sgd/simulate.def"
#define SCHEMA index_simulate
#define SCHEMA_OPTIONS IndexSimulateOptions
#define SCHEMA_JOB "simulate index"
#include "base/expand_schema.h"

#define SCHEMA_FILE "sgd/theory/prediction.def"
#define SCHEMA prediction
#include "base/expand_schema.h"

#define SCHEMA_FILE "sgd/theory/landscape.def"
#define SCHEMA index_landscape
#define SCHEMA_OPTIONS IndexLandscapeOptions
#define SCHEMA_JOB "landscape index"
#include "base/expand_schema.h"

#define SCHEMA_FILE "sgd/theory/plan.def"
#define SCHEMA sgd_plan
#define SCHEMA_OPTIONS SgdPlanOptions
#define SCHEMA_JOB "plan sgd"
#include "base/expand_schema.h"

#endif
