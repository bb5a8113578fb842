/* MPI's default error handler ends the whole job, so calls here need no checks. */
#include "team.h"

#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <time.h>

Team team;

/* A rank that fails leaves the others inside some collective call, so endings have their own
 * communicator. */
static MPI_Comm endings;

void team_begin(void) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &endings);
    MPI_Comm_rank(MPI_COMM_WORLD, &team.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team.size);
}

int team_sum(void *unused, double *values, int64_t count) {
    (void)unused;
    for (int64_t done = 0; done < count; done += INT_MAX)
        MPI_Allreduce(MPI_IN_PLACE, values + done,
                      (int)(count - done < INT_MAX ? count - done : INT_MAX), MPI_DOUBLE, MPI_SUM,
                      MPI_COMM_WORLD);
    return 0;
}

/* A blocking barrier would spin, on a core that a busy rank may need. */
static bool all_arrive(MPI_Comm among, double seconds) {
    MPI_Request barrier;
    int arrived = 0;
    MPI_Ibarrier(among, &barrier);
    for (const double start = MPI_Wtime(); !arrived && MPI_Wtime() - start < seconds;) {
        nanosleep(&(struct timespec){0, 500000}, NULL);
        MPI_Test(&barrier, &arrived, MPI_STATUS_IGNORE);
    }
    return arrived; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Test
}

void team_wait(void) {
    all_arrive(MPI_COMM_WORLD, INFINITY);
}

planted_status team_end(planted_status status, void (*print_failure)(planted_status status)) {
    if (!all_arrive(endings, status == PLANTED_OK ? INFINITY : 5)) {
        print_failure(status);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    /* The first rank that knows a cause speaks; a cancelled one only saw another fail. */
    int worst[2] = {status == PLANTED_OK          ? 0
                    : status == PLANTED_CANCELLED ? 1
                                                  : 2,
                    team.rank},
        agreed = (int)status;
    MPI_Allreduce(MPI_IN_PLACE, worst, 1, MPI_2INT, MPI_MAXLOC, endings);
    if (status != PLANTED_OK && worst[1] == team.rank) print_failure(status);
    MPI_Bcast(&agreed, 1, MPI_INT, worst[1], endings);
    MPI_Finalize();
    return (planted_status)agreed;
}
