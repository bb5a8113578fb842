/* What `planted spike` prints. */
#ifndef PLANTED_CLI_COMMANDS_SPIKE_REPORT_H
#define PLANTED_CLI_COMMANDS_SPIKE_REPORT_H

#include "call.h"

/* Adds the methods of --compare to the call's extra keys. */
void list_comparison(Call *call);

void print_recovery(const Call *call);

#endif
