#define SCHEMA_TABLES
#include "prior/schemas.h"
