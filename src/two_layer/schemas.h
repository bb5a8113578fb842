/* The schemas of the two-layer jobs. base/schema.h explains the rows. */
#ifndef PLANTED_TWO_LAYER_SCHEMAS_H
#define PLANTED_TWO_LAYER_SCHEMAS_H

#include "sgd/schemas.h"

/* In this time two erf units leave their plateau from a random start, up to 10^6 dimensions. */
enum { TWO_LAYER_STEPS_PER_DIM = 300 };

#define SCHEMA_FILE "two_layer/limit.def"
#define SCHEMA limit
#include "base/expand_schema.h"

#define SCHEMA_FILE "two_layer/run.def"
#define SCHEMA two_layer
#define SCHEMA_OPTIONS TwoLayerOptions
#define SCHEMA_JOB "two-layer"
#include "base/expand_schema.h"

#define SCHEMA_FILE "two_layer/plan.def"
#define SCHEMA two_layer_plan
#define SCHEMA_OPTIONS TwoLayerPlanOptions
#define SCHEMA_JOB "plan two-layer"
#include "base/expand_schema.h"

#endif
