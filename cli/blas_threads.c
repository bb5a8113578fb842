#include "blas_threads.h"

/* Weak, because a build of OpenBLAS without a pool lacks the second. */
void openblas_set_num_threads(int count) __attribute__((weak));
int blas_thread_shutdown_(void) __attribute__((weak));

void dismiss_blas_threads(void) {
    if (!openblas_set_num_threads || !blas_thread_shutdown_) return;
    openblas_set_num_threads(1);
    blas_thread_shutdown_();
}
