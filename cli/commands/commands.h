#ifndef PLANTED_CLI_COMMANDS_COMMANDS_H
#define PLANTED_CLI_COMMANDS_COMMANDS_H

#include "call.h"

extern const Command spike_command, prior_fit_command, prior_info_command, prior_sample_command,
    index_command, predict_command, sgd_command, simulate_spike_command, simulate_index_command,
    landscape_index_command, landscape_spike_command, plan_spike_command, plan_sgd_command,
    sweep_command, reproduce_command, apply_command, two_layer_command, plan_two_layer_command;

#endif
