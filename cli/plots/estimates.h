/* Which signals a recovery's picture shows, and where. */
#ifndef PLANTED_CLI_PLOTS_ESTIMATES_H
#define PLANTED_CLI_PLOTS_ESTIMATES_H

#include "plots/signals.h"

/* Each estimate beside its truth and its rivals. The grid is empty if there is none of these. */
SignalGrid arrange_estimates(const Call *call, planted_matrix truths, SignalShape shape);

#endif
