#define SCHEMA_TABLES
#include "table/schemas.h"
