/* What the reports of simulated learning share. */
#ifndef PLANTED_CLI_COMMANDS_LEARNING_H
#define PLANTED_CLI_COMMANDS_LEARNING_H

#include "call.h"

/* As in "hermite3 on gaussian inputs, d = 50". */
const char *describe_setting(const Call *call);

/* The student and the update rule, unless they are the plain ones. */
void print_rule(const Call *call);

void print_steps(const Call *call);

/* How many trials have a time under this key, and its median. */
void print_arrivals(const Call *call, const char *label, const char *key);

/* As in "after 3.1e+05 steps", or "never". */
const char *predicted_steps(double steps);

#endif
