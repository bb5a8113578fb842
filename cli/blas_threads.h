/* OpenBLAS starts a pool of threads when it loads, and they spin for a tenth of a second. planted
 * never uses them, and they would take the cores from its own for the whole of a short job. */
#ifndef PLANTED_CLI_BLAS_THREADS_H
#define PLANTED_CLI_BLAS_THREADS_H

void dismiss_blas_threads(void);

#endif
