/* Makes C of a schema. A folder's schemas.h includes this once for each, after defining:
 *
 *   SCHEMA_FILE      "spike/recover.def"
 *   SCHEMA           spike          gives spike_schema, spike_options() and spike_keys
 *   SCHEMA_OPTIONS   SpikeOptions   unless the file has only keys
 *   SCHEMA_JOB       "spike"        with SCHEMA_OPTIONS: the job's name in messages
 *   SCHEMA_NO_KEYS                  if the file has only options
 *
 * Its schemas.c defines SCHEMA_TABLES first, and so holds the tables. */
#include "base/schema.h"

/* clang-format off */
#ifdef SCHEMA_OPTIONS
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): the order is the help's
#undef IN_VALUES
#define IN_VALUES KEEP_ROW
#include SCHEMA_FILE
#undef IN_VALUES
#define IN_VALUES SKIP_ROW
    struct {
#undef IN_GIVEN
#define IN_GIVEN KEEP_ROW
#include SCHEMA_FILE
#undef IN_GIVEN
#define IN_GIVEN SKIP_ROW
    } given; /* by the caller, as against left at its default */
} SCHEMA_OPTIONS;

extern const Schema SCHEMA_NAME(schema);

static inline const SCHEMA_OPTIONS *SCHEMA_NAME(options)(const planted_options *options) {
    return options_values(options, &SCHEMA_NAME(schema));
}
#endif

#ifndef SCHEMA_NO_KEYS
extern const struct SCHEMA_NAME(keys) {
#undef IN_KEY_TYPE
#define IN_KEY_TYPE KEEP_ROW
#include SCHEMA_FILE
#undef IN_KEY_TYPE
#define IN_KEY_TYPE SKIP_ROW
} SCHEMA_NAME(keys);
#ifdef SCHEMA_TABLES
const struct SCHEMA_NAME(keys) SCHEMA_NAME(keys) = {
#undef IN_KEYS
#define IN_KEYS KEEP_ROW
#include SCHEMA_FILE
#undef IN_KEYS
#define IN_KEYS SKIP_ROW
};
#endif
#endif

#if defined SCHEMA_TABLES && defined SCHEMA_OPTIONS
static const OptionSpec SCHEMA_NAME(option_table)[] = {
#undef IN_OPTION_TABLE
#define IN_OPTION_TABLE KEEP_ROW
#include SCHEMA_FILE
#undef IN_OPTION_TABLE
#define IN_OPTION_TABLE SKIP_ROW
    {.info.name = NULL}};
static const InputSpec SCHEMA_NAME(input_table)[] = {
#undef IN_INPUT_TABLE
#define IN_INPUT_TABLE KEEP_ROW
#include SCHEMA_FILE
#undef IN_INPUT_TABLE
#define IN_INPUT_TABLE SKIP_ROW
    {.info.name = NULL}};
static const planted_key_info *const SCHEMA_NAME(key_table)[] = {
#undef IN_KEY_TABLE
#define IN_KEY_TABLE KEEP_ROW
#include SCHEMA_FILE
#undef IN_KEY_TABLE
#define IN_KEY_TABLE SKIP_ROW
    NULL};
const Schema SCHEMA_NAME(schema) = {
    SCHEMA_JOB, sizeof(SCHEMA_OPTIONS),
    SCHEMA_NAME(option_table), SCHEMA_NAME(input_table), SCHEMA_NAME(key_table)};
#endif
/* clang-format on */

#undef SCHEMA_FILE
#undef SCHEMA
#undef SCHEMA_OPTIONS
#undef SCHEMA_JOB
#undef SCHEMA_NO_KEYS
