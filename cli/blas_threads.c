#include "blas_threads.h"

#ifdef PLANTED_OPENBLAS_THREADS

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

int openblas_get_parallel(void);
void openblas_set_num_threads(int count);
/* Weak, because only a build of OpenBLAS with a pool of threads has it. */
int blas_thread_shutdown_(void) __attribute__((weak));

void dismiss_blas_threads(void) {
    /* In an OpenMP build, setting its count would set ours too. */
    enum { WITH_OWN_POOL = 1 };
    if (!blas_thread_shutdown_ || openblas_get_parallel() != WITH_OWN_POOL) return;
    openblas_set_num_threads(1);
    blas_thread_shutdown_();
}

/* OpenBLAS starts its threads as it loads, and each tries for ever to map 128 MB. Only the
 * environment can stop that. So under a limit on memory the command starts itself again with one
 * more variable, before any library has been set up. */
static void start_without_blas_threads(int count, char **words, char **environment) {
    enum { VARIABLES_MAX = 8192 };
    static char setting[] = "OPENBLAS_NUM_THREADS=1", *extended[VARIABLES_MAX] = {setting};
    struct rlimit addresses, data;
    (void)count;
    if (getrlimit(RLIMIT_AS, &addresses) != 0 || getrlimit(RLIMIT_DATA, &data) != 0 ||
        (addresses.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY))
        return;
    for (int i = 0; environment[i]; i++) {
        if (strcmp(environment[i], setting) == 0 || i + 2 == VARIABLES_MAX) return;
        extended[i + 1] = environment[i];
    }
    execve("/proc/self/exe", words, extended);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(int, char **,
                                                            char **) = start_without_blas_threads;

#else

void dismiss_blas_threads(void) {}

#endif
