#include "linalg/blas.h"

#ifdef PLANTED_OPENBLAS_THREADS

#include <pthread.h>
#include <stdbool.h>

int openblas_get_parallel(void);
int openblas_get_num_threads(void);
void openblas_set_num_threads(int count);

/* OpenBLAS's own threads would make rounding depend on the number of cores, and would compete with
 * ours. The first caller to enter turns them off, and the last to leave restores the setting. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int callers, host_threads;

/* A build of OpenBLAS without threads is not thread-safe, so a caller holds the lock throughout. */
static bool is_sequential(void) {
    return openblas_get_parallel() == 0;
}

void blas_enter(void) {
    pthread_mutex_lock(&lock);
    if (is_sequential()) return;
    if (callers++ == 0) {
        host_threads = openblas_get_num_threads();
        /* Setting any count, even 1, would start a pool that the host has shut down. */
        if (host_threads > 1) openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&lock);
}

void blas_leave(void) {
    if (!is_sequential()) {
        pthread_mutex_lock(&lock);
        if (--callers == 0 && host_threads > 1) openblas_set_num_threads(host_threads);
    }
    pthread_mutex_unlock(&lock);
}

#else

void blas_enter(void) {}
void blas_leave(void) {}

#endif
