#define SCHEMA_TABLES
#include "regression/schemas.h"
