/* The schemas of the regression jobs. base/schema.h explains the rows. */
#ifndef PLANTED_REGRESSION_SCHEMAS_H
#define PLANTED_REGRESSION_SCHEMAS_H

#include "base/schema.h"
#include "link/link.h"
#include "regression/family.h"

#define INDEX_METHODS(X)  \
    X(INDEX_AUTO, "auto") \
    X(INDEX_SIR, "sir") X(INDEX_SAVE, "save") X(INDEX_PHD, "phd") X(INDEX_SGD, "sgd")
typedef enum { INDEX_METHODS(AS_CONSTANT) } IndexMethod;

#define SHRINKAGES(X)         \
    X(SHRINKAGE_AUTO, "auto") \
    X(SHRINKAGE_NONE, "none") X(SHRINKAGE_RIDGE, "ridge") X(SHRINKAGE_SELECTION, "selection")
typedef enum { SHRINKAGES(AS_CONSTANT) } Shrinkage;

#define INPUT_TRANSFORMS(X) X(INPUT_TRANSFORM_NONE, "none") X(INPUT_TRANSFORM_AUTO, "auto")
typedef enum { INPUT_TRANSFORMS(AS_CONSTANT) } InputTransform;

#define INDEX_STRUCTURES(X) X(INDEX_UNSTRUCTURED, "none") X(INDEX_SMOOTH, "smooth")
typedef enum { INDEX_STRUCTURES(AS_CONSTANT) } IndexStructure;

/* A sum's time grows as the cube of the second: its indices times the columns' rank. */
enum { INDICES_MAX = 8, SPAN_SIZE_MAX = 2048 };

#define INDEX_VERDICTS(X)                         \
    X(INDEX_FOUND, "found")                       \
    X(INDEX_LINEAR_IS_ENOUGH, "linear_is_enough") \
    X(INDEX_NEEDS_MORE_INDICES, "needs_more_indices") X(INDEX_NO_SIGNAL, "no_signal")
typedef enum { INDEX_VERDICTS(AS_CONSTANT) } IndexVerdict;

#define SCHEMA_FILE "regression/fit.def"
#define SCHEMA index
#define SCHEMA_OPTIONS IndexOptions
#define SCHEMA_JOB "index"
#include "base/expand_schema.h"

#define SCHEMA_FILE "regression/model/predict.def"
#define SCHEMA predict
#define SCHEMA_OPTIONS PredictOptions
#define SCHEMA_JOB "predict"
#include "base/expand_schema.h"

#define SCHEMA_FILE "regression/online/stream.def"
#define SCHEMA stream
#define SCHEMA_OPTIONS StreamOptions
#define SCHEMA_JOB "stream"
#include "base/expand_schema.h"

#endif
