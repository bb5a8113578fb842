/* NumPy's .npy format, versions 1 to 3. */
#ifndef PLANTED_FORMATS_NPY_H
#define PLANTED_FORMATS_NPY_H

#include "formats/encoding.h"

planted_status npy_parse(Bytes bytes, Stored *stored, planted_error *error);
planted_status npy_save(const char *path, const planted_matrix *matrix, const Shape *shape,
                        planted_error *error);

#endif
