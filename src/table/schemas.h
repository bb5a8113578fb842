/* The keys that describe a design. base/schema.h explains the rows. */
#ifndef PLANTED_TABLE_SCHEMAS_H
#define PLANTED_TABLE_SCHEMAS_H

#include "base/schema.h"

#define SCHEMA_FILE "table/design.def"
#define SCHEMA design
#include "base/expand_schema.h"

#endif
