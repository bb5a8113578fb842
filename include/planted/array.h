/* Arrays on disk. */
#ifndef PLANTED_ARRAY_H
#define PLANTED_ARRAY_H

#include "planted/options.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_array planted_array;

/* From the schema, by `make docs`.
 * Options:
 *   stream-above          Stream a float32 or float64 .npy file of more MB than this, instead of
 *                         holding it (default: 700) */
PLANTED_API planted_options *planted_array_load_options_create(void);

/* Reads a .npy file of any real dtype, byte order and memory order, an IDX file, plain or
 * gzipped, or FILE.npz:NAME. The first bytes say which. Native float32 and float64 files are
 * mapped, not copied, and must not shrink while the array lives. A large one gives a streamed
 * matrix. */
PLANTED_API planted_status planted_array_load(const char *path, const planted_options *options,
                                              planted_array **array, planted_error *error);

/* The first axis as rows and the others flattened into columns; a 1-D array is one row. */
PLANTED_API planted_matrix planted_array_matrix(const planted_array *array);
PLANTED_API const int64_t *planted_array_shape(const planted_array *array, int *axes);
PLANTED_API void planted_array_free(planted_array *array);

/* Writes a .npy file of the given shape, or with `axes` = 0 of the matrix's own. An existing file
 * is replaced only once the new one is whole. */
PLANTED_API planted_status planted_array_save(const char *path, const planted_matrix *matrix,
                                              const int64_t *shape, int axes, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
