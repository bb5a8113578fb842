/* Statuses, errors and borrowed matrices.
 *
 * The library never prints, exits or installs a signal handler. A call that can fail returns a
 * status and, if `error` is not NULL, says why in it; its output handles are then NULL. Every
 * `_free` accepts NULL. Threads may share any handle that they pass as const. */
#ifndef PLANTED_CORE_H
#define PLANTED_CORE_H

#include <stdint.h>

#define PLANTED_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define PLANTED_BEGIN_DECLARATIONS extern "C" {
#define PLANTED_END_DECLARATIONS }
#else
#define PLANTED_BEGIN_DECLARATIONS
#define PLANTED_END_DECLARATIONS
#endif

PLANTED_BEGIN_DECLARATIONS

typedef enum {
    PLANTED_OK = 0,
    PLANTED_BAD_CALL = 1,  /* an argument or option is missing, misspelt or out of range */
    PLANTED_BAD_DATA = 2,  /* an array or a file's content cannot be used */
    PLANTED_IO_FAILED = 3, /* a file cannot be read or written */
    PLANTED_NO_MEMORY = 4,
    PLANTED_CANCELLED = 5 /* a callback asked to stop */
} planted_status;

typedef struct {
    char message[512]; /* one line that names the cause; rows and columns count from 1 */
    int system_code;   /* under PLANTED_IO_FAILED, the value of errno */
} planted_error;

typedef enum { PLANTED_FLOAT32 = 0, PLANTED_FLOAT64 = 1 } planted_type;

/* A view of the caller's numbers, which the library reads but never changes or frees.
 * Entry (i, j) is data[i * row_stride + j * column_stride]. */
typedef struct {
    const void *data;
    planted_type type;
    int64_t rows, columns;
    int64_t row_stride, column_stride; /* in entries, not bytes */
    /* Set it if `data` is a read-only mapping of a file, with positive strides. Pages are then
     * given back as soon as they are read, so the matrix need not fit in memory. Other memory is
     * kept. */
    int streamed;
} planted_matrix;

/* Views of contiguous, row-major arrays. */
PLANTED_API planted_matrix planted_matrix_f32(const float *data, int64_t rows, int64_t columns);
PLANTED_API planted_matrix planted_matrix_f64(const double *data, int64_t rows, int64_t columns);

PLANTED_API double planted_matrix_at(const planted_matrix *matrix, int64_t row, int64_t column);

PLANTED_API const char *planted_version(void);

/* How many threads a job on the calling thread would use, if its options did not say. */
PLANTED_API int planted_default_threads(void);

/* The kernels in use: "avx512", "avx2", "neon" or "portable". They are the best that the processor
 * runs, or a lesser set named by the environment variable PLANTED_KERNELS. */
PLANTED_API const char *planted_kernels(void);

PLANTED_END_DECLARATIONS

#endif
