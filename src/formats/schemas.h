/* The options of the readers. base/schema.h explains the rows. */
#ifndef PLANTED_FORMATS_SCHEMAS_H
#define PLANTED_FORMATS_SCHEMAS_H

#include "base/schema.h"

#define SCHEMA_FILE "formats/prior_load.def"
#define SCHEMA prior_load
#define SCHEMA_OPTIONS PriorLoadOptions
#define SCHEMA_JOB "prior load"
#define SCHEMA_NO_KEYS
#include "base/expand_schema.h"

#define SCHEMA_FILE "formats/array_load.def"
#define SCHEMA array_load
#define SCHEMA_OPTIONS ArrayLoadOptions
#define SCHEMA_JOB "array load"
#define SCHEMA_NO_KEYS
#include "base/expand_schema.h"

#endif
