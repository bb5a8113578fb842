#define SCHEMA_TABLES
#include "sweep/schemas.h"
