/* IDX, the format of MNIST and Fashion-MNIST, plain or gzipped. */
#ifndef PLANTED_FORMATS_IDX_H
#define PLANTED_FORMATS_IDX_H

#include "formats/encoding.h"

/* Whether the first bytes are those of IDX or of gzip. */
bool idx_is_likely(Bytes file);

planted_status idx_read(const char *path, int64_t file_size, Stored *stored, Arena *arena,
                        planted_error *error);

#endif
