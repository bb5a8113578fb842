/* IDX, the format of MNIST and Fashion-MNIST, plain or gzipped. It starts with two zero bytes, a
 * type code and the number of axes. Then come the extents and the numbers, all big-endian. */
#include "formats/format.h"

#include <zlib.h>

/* A file may unpack to a free allowance plus this many times its size. Only images that are almost
 * all blank compress better. */
enum { EXPANSION_MAX = 100, EXPANSION_FREE = 16 << 20 };
enum { WORD_SIZE = 4 };

/* By the type code, which may be any byte. */
static const Encoding encodings[UINT8_MAX + 1] = {
    [0x08] = {STORED_UNSIGNED, 1, true}, [0x09] = {STORED_SIGNED, 1, true},
    [0x0B] = {STORED_SIGNED, 2, true},   [0x0C] = {STORED_SIGNED, 4, true},
    [0x0D] = {STORED_FLOAT, 4, true},    [0x0E] = {STORED_FLOAT, 8, true}};

static planted_status read_header(gzFile file, Stored *array, planted_error *error) {
    unsigned char magic[WORD_SIZE], extent[WORD_SIZE];
    if (gzread(file, magic, WORD_SIZE) != WORD_SIZE || magic[0] || magic[1] ||
        !encodings[magic[2]].size || magic[3] > AXES_MAX)
        return BAD_DATA(error, "it is not an IDX file; unpack other compressed files first");
    *array = (Stored){.encoding = encodings[magic[2]], .shape = {.axes = magic[3]}};
    for (int axis = 0; axis < array->shape.axes; axis++) {
        if (gzread(file, extent, WORD_SIZE) != WORD_SIZE)
            return BAD_DATA(error, "it is truncated inside its header");
        array->shape.extent[axis] =
            (int64_t)decode_number(extent, (Encoding){STORED_UNSIGNED, WORD_SIZE, true});
    }
    return PLANTED_OK;
}

static planted_status read_numbers(gzFile file, int64_t file_size, Stored *array, Arena *scratch,
                                   planted_error *error) {
    const int64_t size = shape_size(&array->shape) * array->encoding.size;
    if (size < 0 || size > EXPANSION_FREE + EXPANSION_MAX * file_size)
        return BAD_DATA(error, "it is truncated, or unpacks to more than %d times its size",
                        EXPANSION_MAX);
    unsigned char *data = NEW(scratch, unsigned char, size + 1);
    TRY(arena_check(scratch, error));
    array->data = data;
    /* Asking for one byte more reaches the end, where zlib verifies the checksum. */
    TRY(stored_check(array, (int64_t)gzfread(data, 1, (size_t)size + 1, file), error));
    int fault = Z_OK;
    gzerror(file, &fault);
    return fault == Z_OK ? PLANTED_OK : BAD_DATA(error, "it is damaged or truncated");
}

static planted_status read_array(const Source *source, Stored *array, Arena *scratch,
                                 planted_error *error) {
    gzFile file = gzopen(source->path, "rbe"); /* zlib passes a plain file through */
    if (!file) return FAIL(error, PLANTED_IO_FAILED, "cannot open it");
    planted_status status = read_header(file, array, error);
    if (status == PLANTED_OK)
        status = read_numbers(file, source->bytes.size, array, scratch, error);
    gzclose(file);
    return status;
}

static bool has_signature(Bytes bytes) {
    static const char plain[] = "\0\0", gzip[] = "\x1f\x8b";
    return bytes.size >= WORD_SIZE &&
           (bytes_start_with(bytes, plain, 2) || bytes_start_with(bytes, gzip, 2));
}

const Format idx_format = {.info.name = "IDX",
                           .info.endings = ".idx|.gz",
                           .path_marker = "-ubyte",
                           .has_signature = has_signature,
                           READS_ARRAY(read_array)};
