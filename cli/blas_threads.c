#include "blas_threads.h"

#ifdef PLANTED_OPENBLAS_THREADS

void openblas_set_num_threads(int count);
/* Weak, because only a build of OpenBLAS with a pool of threads has it. */
int blas_thread_shutdown_(void) __attribute__((weak));

void dismiss_blas_threads(void) {
    if (!blas_thread_shutdown_) return;
    openblas_set_num_threads(1);
    blas_thread_shutdown_();
}

#else

void dismiss_blas_threads(void) {}

#endif
