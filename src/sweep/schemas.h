/* The schemas of the sweep job and of its spec. base/schema.h explains the rows. */
#ifndef PLANTED_SWEEP_SCHEMAS_H
#define PLANTED_SWEEP_SCHEMAS_H

#include "base/schema.h"

enum { SPEC_VERSION = 1 };

#define EXPERIMENTS(X)                   \
    X(EXPERIMENT_SGD, "sgd")             \
    X(EXPERIMENT_SPIKE, "spike")         \
    X(EXPERIMENT_INDEX, "index")         \
    X(EXPERIMENT_TWO_LAYER, "two-layer") \
    X(EXPERIMENT_RETRIEVAL, "phase-retrieval")
typedef enum { EXPERIMENTS(AS_CONSTANT) } ExperimentKind;

#define RETRIEVAL_METHODS(X) X(RETRIEVAL_SPECTRAL, "spectral") X(RETRIEVAL_GAMP, "gamp")
typedef enum { RETRIEVAL_METHODS(AS_CONSTANT) } RetrievalMethod;

#define LOG_AXES(X) \
    X(LOG_AUTO, "auto") X(LOG_NONE, "none") X(LOG_X, "x") X(LOG_Y, "y") X(LOG_XY, "xy")
typedef enum { LOG_AXES(AS_CONSTANT) } LogAxes;

#define SCHEMA_FILE "sweep/run.def"
#define SCHEMA sweep
#define SCHEMA_OPTIONS SweepOptions
#define SCHEMA_JOB "sweep"
#include "base/expand_schema.h"

#define SCHEMA_FILE "sweep/header.def"
#define SCHEMA header
#define SCHEMA_OPTIONS HeaderOptions
#define SCHEMA_JOB "a spec"
#define SCHEMA_NO_KEYS
#include "base/expand_schema.h"

#define SCHEMA_FILE "sweep/retrieval.def"
#define SCHEMA retrieval
#define SCHEMA_OPTIONS RetrievalOptions
#define SCHEMA_JOB "phase-retrieval"
#define SCHEMA_NO_KEYS
#include "base/expand_schema.h"

#define SCHEMA_FILE "sweep/plot.def"
#define SCHEMA plot
#define SCHEMA_OPTIONS PlotOptions
#define SCHEMA_JOB "\"plot\""
#define SCHEMA_NO_KEYS
#include "base/expand_schema.h"

#endif
