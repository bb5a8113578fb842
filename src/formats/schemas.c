#define SCHEMA_TABLES
#include "formats/schemas.h"
