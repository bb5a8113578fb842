/* A table fit, as text. */
#ifndef PLANTED_CLI_COMMANDS_INDEX_REPORT_H
#define PLANTED_CLI_COMMANDS_INDEX_REPORT_H

#include "call.h"

void print_index_report(const Call *call);

#endif
