#define SCHEMA_TABLES
#include "spike/schemas.h"
