#include "linalg/blas.h"

#ifdef PLANTED_OPENBLAS_THREADS

#include "base/job.h"

#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

int openblas_get_parallel(void);
int openblas_get_num_threads(void);
void openblas_set_num_threads(int count);
/* Weak, because not every build of OpenBLAS exports them. */
void *blas_memory_alloc(int position) __attribute__((weak));
void blas_memory_free(void *buffer) __attribute__((weak));

/* What openblas_get_parallel says of the build. */
enum { WITHOUT_THREADS = 0, WITH_OPENMP = 2 };

/* OpenBLAS's own threads would make rounding depend on the number of cores, and would compete with
 * ours. The first caller to enter turns them off, and the last to leave restores the setting. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int callers, host_threads;
static _Thread_local int own_threads;
static _Thread_local bool holds_lock;

/* OpenBLAS maps a buffer of 128 MB for each caller at a time, keeps it, and tries for ever if it
 * cannot get one. So under a limit on memory the buffers are claimed first. */
enum { BUFFER_BYTES = 129 << 20, BUFFERS_MAX = 64 };
static enum { UNCLAIMED, ONE_BUFFER, ENOUGH_BUFFERS } claimed;

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static bool has_room(int buffers) {
    const size_t size = (size_t)buffers * BUFFER_BYTES;
    void *probe = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return probe != MAP_FAILED && munmap(probe, size) == 0;
}

static void claim_buffers(void) {
    if (!blas_memory_alloc || !(is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))) {
        claimed = ENOUGH_BUFFERS;
        return;
    }
    /* Buffers for all processors may take a quarter of what is left. Otherwise callers take turns.
     */
    const int wanted = (int)smaller(omp_get_num_procs(), BUFFERS_MAX),
              count = has_room(4 * wanted) ? wanted : has_room(1);
    void *buffers[BUFFERS_MAX] = {0};
    for (int i = 0; i < count; i++)
        buffers[i] = blas_memory_alloc(0);
    for (int i = 0; i < count; i++)
        blas_memory_free(buffers[i]);
    claimed = count == 0 ? UNCLAIMED : count == 1 ? ONE_BUFFER : ENOUGH_BUFFERS;
}

bool blas_enter(bool needs_buffer) {
    pthread_mutex_lock(&lock);
    if (needs_buffer && claimed == UNCLAIMED) claim_buffers();
    if (needs_buffer && claimed == UNCLAIMED) {
        note_memory_shortage();
        pthread_mutex_unlock(&lock);
        return false;
    }
    own_threads = omp_get_max_threads();
    if (callers++ == 0) {
        host_threads = openblas_get_num_threads();
        /* Setting any count, even 1, would start a pool that the host has shut down. */
        if (host_threads > 1) openblas_set_num_threads(1);
    }
    /* An OpenMP build shares the calling thread's count with us, both ways. */
    if (openblas_get_parallel() == WITH_OPENMP) omp_set_num_threads(1);
    /* A build without threads is not thread-safe. */
    holds_lock = openblas_get_parallel() == WITHOUT_THREADS || claimed == ONE_BUFFER;
    if (!holds_lock) pthread_mutex_unlock(&lock);
    return true;
}

void blas_leave(void) {
    if (!holds_lock) pthread_mutex_lock(&lock);
    if (--callers == 0 && host_threads > 1) openblas_set_num_threads(host_threads);
    if (openblas_get_parallel() == WITH_OPENMP) omp_set_num_threads(own_threads);
    pthread_mutex_unlock(&lock);
}

#else

bool blas_enter(bool needs_buffer) {
    (void)needs_buffer;
    return true;
}

void blas_leave(void) {}

#endif
