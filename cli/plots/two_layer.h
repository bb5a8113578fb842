#ifndef CLI_PLOTS_TWO_LAYER_H
#define CLI_PLOTS_TWO_LAYER_H

#include "call.h"

/* The risk over time, and how well each index is found. The call is a run or a plan. */
planted_status plot_two_layer(const Call *call, const char *path, const char *heading);

#endif
