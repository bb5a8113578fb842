#include "team.h"

Team team = {0, 1};

void team_begin(void) {}

int team_sum(void *unused, double *values, int64_t count) {
    (void)unused, (void)values, (void)count;
    return 0;
}

void team_wait(void) {}

planted_status team_end(planted_status status, void (*print_failure)(planted_status status)) {
    if (status != PLANTED_OK) print_failure(status);
    return status;
}
