/* The papers' claims, each set beside what a sweep measured. */
#ifndef CLI_REPRODUCE_CLAIMS_H
#define CLI_REPRODUCE_CLAIMS_H

#include "call.h"

/* Adds to the call's list "claims". */
void add_claim(Call *call, const char *figure, const char *claim, const char *measured, bool held);

/* Each reads the call's result, which is the sweep of the same name. */
void judge_spike_error(Call *call);
void judge_trajectories(Call *call);
void judge_hitting_times(Call *call);
void judge_conjecture(Call *call);
void judge_reuse(Call *call);
void judge_phase_retrieval(Call *call);
void judge_two_layer(Call *call);

planted_status plot_conjecture(const planted_result *sweep, const char *path);

/* This one needs no trials: it draws into `path`, and adds its claims. */
planted_status reproduce_gegenbauer(Call *call, const char *path);

#endif
