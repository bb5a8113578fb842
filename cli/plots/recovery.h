/* The picture of a spike recovery: its components, its spectrum and its scores. */
#ifndef PLANTED_CLI_PLOTS_RECOVERY_H
#define PLANTED_CLI_PLOTS_RECOVERY_H

#include "inputs.h"

/* Has the job find what the picture shows. */
planted_status ask_for_picture(planted_options *options);

/* To the file of --plot. `truths` has a row of doubles for each true spike, or no rows. */
planted_status plot_recovery(const Call *call, planted_matrix truths, SignalShape shape);

#endif
