/* The processes that run one command together: the ranks of planted-mpi, or this process alone. */
#ifndef CLI_TEAM_H
#define CLI_TEAM_H

#include "support.h"

typedef struct {
    int rank, size;
} Team;

extern Team team;

void team_begin(void);
/* A `planted_sum`. */
int team_sum(void *unused, double *values, int64_t count);
/* Returns when every process has got here. */
void team_wait(void);
/* Takes this process's outcome, and gives the team's. One process prints the failure. */
planted_status team_end(planted_status status, void (*print_failure)(planted_status status));

#endif
