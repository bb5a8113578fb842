/* The routines of BLAS and LAPACK that the library calls. They are declared here in the Fortran
 * interface, the one that every implementation has: R's own has no CBLAS and no LAPACKE.
 *
 * Matrices are column-major, and integers have 32 bits. After its listed arguments, a Fortran
 * routine takes the length of each character argument. Leaving those out can corrupt the stack. */
#ifndef PLANTED_LINALG_BLAS_H
#define PLANTED_LINALG_BLAS_H

#include <stdbool.h>
#include <stddef.h>

/* The length of a character argument such as "N". */
#define ONE_LETTER ((size_t)1)

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc, size_t transa_length,
            size_t transb_length);
void dgemv_(const char *trans, const int *m, const int *n, const double *alpha, const double *a,
            const int *lda, const double *x, const int *incx, const double *beta, double *y,
            const int *incy, size_t trans_length);
void dsyrk_(const char *uplo, const char *trans, const int *n, const int *k, const double *alpha,
            const double *a, const int *lda, const double *beta, double *c, const int *ldc,
            size_t uplo_length, size_t trans_length);

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info,
             size_t uplo_length);
void dpotrs_(const char *uplo, const int *n, const int *nrhs, const double *a, const int *lda,
             double *b, const int *ldb, int *info, size_t uplo_length);
void dpotri_(const char *uplo, const int *n, double *a, const int *lda, int *info,
             size_t uplo_length);
void dstevx_(const char *jobz, const char *range, const int *n, double *d, double *e,
             const double *vl, const double *vu, const int *il, const int *iu, const double *abstol,
             int *m, double *w, double *z, const int *ldz, double *work, int *iwork, int *ifail,
             int *info, size_t jobz_length, size_t range_length);
void dsyevd_(const char *jobz, const char *uplo, const int *n, double *a, const int *lda, double *w,
             double *work, const int *lwork, int *iwork, const int *liwork, int *info,
             size_t jobz_length, size_t uplo_length);

/* Every call above goes between these two. With PLANTED_OPENBLAS_THREADS they hold OpenBLAS to one
 * thread, and otherwise they do nothing. False means that there is no memory for OpenBLAS's buffer:
 * the call is then left out, and the job fails. Only dstevx needs no buffer. */
bool blas_enter(bool needs_buffer);
void blas_leave(void);

#endif
