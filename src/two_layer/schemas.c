/* SGD's own tables are made elsewhere. */
#include "sgd/schemas.h"

#define SCHEMA_TABLES
#include "two_layer/schemas.h"
