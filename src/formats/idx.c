#include "formats/idx.h"

#include <zlib.h>

/* Images that swell more than this when unpacked are almost all blank. */
enum { EXPANSION_MAX = 100, EXPANSION_FREE = 16 << 20 };

bool idx_is_likely(Bytes file) {
    return file.size >= 4 && ((file.data[0] == 0 && file.data[1] == 0) ||
                              (file.data[0] == 0x1f && file.data[1] == 0x8b));
}

/* By IDX's type code. */
static const Encoding encodings[] = {[8] = {STORED_UNSIGNED, 1, true},
                                     [9] = {STORED_SIGNED, 1, true},
                                     [11] = {STORED_SIGNED, 2, true},
                                     [12] = {STORED_SIGNED, 4, true},
                                     [13] = {STORED_FLOAT, 4, true},
                                     [14] = {STORED_FLOAT, 8, true},
                                     [255] = {0}};

static planted_status read_stream(gzFile stream, int64_t file_size, Stored *stored, Arena *arena,
                                  planted_error *error) {
    unsigned char magic[4], extent[4];
    if (gzread(stream, magic, 4) != 4 || magic[0] || magic[1] || !encodings[magic[2]].size ||
        magic[3] > AXES_MAX)
        return BAD_DATA(error, "it is neither .npy nor IDX; unpack other compressed files first");
    *stored = (Stored){.encoding = encodings[magic[2]], .shape = {.axes = magic[3]}};
    for (int axis = 0; axis < stored->shape.axes; axis++) {
        if (gzread(stream, extent, 4) != 4)
            return BAD_DATA(error, "it is truncated inside its header");
        stored->shape.extent[axis] =
            (int64_t)decode_number(extent, (Encoding){STORED_UNSIGNED, 4, true});
    }
    const int64_t size = shape_size(&stored->shape) * stored->encoding.size;
    if (size < 0 || size > EXPANSION_FREE + EXPANSION_MAX * file_size)
        return BAD_DATA(error, "it is truncated, or unpacks to more than %d times its size",
                        EXPANSION_MAX);
    unsigned char *data = NEW(arena, unsigned char, size + 1);
    TRY(arena_check(arena, error));
    stored->data = data;
    TRY(stored_check(stored, (int64_t)gzfread(data, 1, (size_t)size + 1, stream),
                     error)); /* one more reaches the checksum */
    int fault = Z_OK;
    gzerror(stream, &fault);
    return fault == Z_OK ? PLANTED_OK : BAD_DATA(error, "it is damaged or truncated");
}

planted_status idx_read(const char *path, int64_t file_size, Stored *stored, Arena *arena,
                        planted_error *error) {
    gzFile stream = gzopen(path, "rbe");
    if (!stream) return FAIL(error, PLANTED_IO_FAILED, "cannot open it");
    planted_status status = read_stream(stream, file_size, stored, arena, error);
    gzclose(stream);
    return status;
}
