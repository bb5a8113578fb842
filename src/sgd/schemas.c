#define SCHEMA_TABLES
#include "sgd/schemas.h"
