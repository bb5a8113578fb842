#include "formats/npy.h"

#include "base/matrix.h"
#include "base/numbers.h"
#include "formats/format.h"

#include <stdlib.h>

/* A file has the magic, two bytes of version, the header's length, the header, and the numbers.
 * The length takes 2 bytes in version 1, and 4 after that. */
enum { MAGIC_SIZE = 6, LENGTH_AT = MAGIC_SIZE + 2, PREFIX_MAX = LENGTH_AT + 4, VERSION_MAX = 3 };
enum {
    HEADER_MAX = 4096, /* bytes that are searched; a plain array's header needs about 250 at most */
    ALIGNMENT = 64     /* of the numbers in a file that is written */
};
static const char magic[] = "\x93NUMPY";

/* The header is a Python dict; this finds what follows 'key': */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at || !(at = strchr(at, ':'))) return NULL;
    return at + 1 + strspn(at + 1, " ");
}

/* A dtype such as '<f4' gives, after its quote, the byte order, the kind and the size. */
static planted_status parse_dtype(const char *text, Encoding *encoding, planted_error *error) {
    if (text[0] == '[')
        return BAD_DATA(error, "it holds records with named fields; save a plain array of numbers");
    if (strlen(text) < 4) return BAD_DATA(error, "its header is damaged");
    long size = strtol(text + 3, NULL, 10);
    char kind = text[2];
    bool integer_size = size == 1 || size == 2 || size == 4 || size == 8;
    bool readable = kind == 'f' ? (integer_size && size > 1) || size == sizeof(long double)
                                : integer_size && strchr("iub", kind);
    if (!readable)
        return BAD_DATA(error, "it holds %s, not real numbers",
                        kind == 'c'                  ? "complex numbers"
                        : kind == 'O'                ? "Python objects"
                        : kind == 'U' || kind == 'S' ? "text"
                                                     : "values of an unknown type");
    *encoding = (Encoding){kind == 'f'   ? STORED_FLOAT
                           : kind == 'i' ? STORED_SIGNED
                                         : STORED_UNSIGNED,
                           (int)size, text[1] == '>'};
    return PLANTED_OK;
}

static planted_status parse_shape(const char *text, Shape *shape, planted_error *error) {
    for (text += *text == '(';;) {
        text += strspn(text, " ,L");
        if (*text == ')') return PLANTED_OK;
        if (shape->axes == AXES_MAX) return BAD_DATA(error, "it has more than %d axes", AXES_MAX);
        char *end = NULL;
        shape->extent[shape->axes++] = strtoll(text, &end, 10);
        if (end == text) return BAD_DATA(error, "its header is damaged");
        text = end;
    }
}

/* A file cut off inside the magic passes, so that it is reported as truncated. */
static bool has_signature(Bytes bytes) {
    return bytes_start_with(bytes, magic, smaller(MAGIC_SIZE, bytes.size));
}

planted_status npy_parse(Bytes bytes, Stored *stored, planted_error *error) {
    if (!has_signature(bytes)) return BAD_DATA(error, "it is not a .npy file");
    if (bytes.size < PREFIX_MAX) return BAD_DATA(error, "it is truncated inside its header");
    int version = bytes.data[MAGIC_SIZE];
    if (version < 1 || version > VERSION_MAX)
        return BAD_DATA(error, ".npy version %d is unknown", version);
    Encoding length_field = {STORED_UNSIGNED, version == 1 ? 2 : 4, false};
    int64_t start = LENGTH_AT + length_field.size,
            length = (int64_t)decode_number(bytes.data + LENGTH_AT, length_field);
    if (start + length > bytes.size) return BAD_DATA(error, "it is truncated inside its header");
    char header[HEADER_MAX + 1] = {0};
    memcpy(header, bytes.data + start, (size_t)smaller(length, HEADER_MAX));

    const char *dtype = value_of(header, "descr"), *order = value_of(header, "fortran_order"),
               *shape = value_of(header, "shape");
    *stored = (Stored){.data = bytes.data + start + length, .column_major = order && *order == 'T'};
    if (dtype) TRY(parse_dtype(dtype, &stored->encoding, error));
    if (!dtype || !order || !shape) return BAD_DATA(error, "its header is damaged");
    TRY(parse_shape(shape, &stored->shape, error));
    return stored_check(stored, bytes.size - start - length, error);
}

static planted_status read_array(const Source *source, Stored *array, Arena *scratch,
                                 planted_error *error) {
    (void)scratch;
    return npy_parse(source->bytes, array, error);
}

const Format npy_format = {.info.name = ".npy",
                           .info.endings = ".npy",
                           .has_signature = has_signature,
                           READS_ARRAY(read_array)};

typedef struct {
    const planted_matrix *matrix;
    const Shape *shape;
} Content;

static void write_npy(FILE *file, const void *content) {
    const planted_matrix *matrix = ((const Content *)content)->matrix;
    const Shape *shape = ((const Content *)content)->shape;
    const int size = (int)type_size(matrix->type), prefix = LENGTH_AT + 2;
    char header[HEADER_MAX];
    int used = snprintf(header, sizeof header,
                        "{'descr': '<f%d', 'fortran_order': False, 'shape': (", size);
    for (int axis = 0; axis < shape->axes; axis++)
        used += snprintf(header + used, sizeof header - (size_t)used, "%" PRId64 ", ",
                         shape->extent[axis]);
    int length = (int)round_up(prefix + used + (int)strlen(")}\n"), ALIGNMENT) - prefix;
    fprintf(file, "%s%c%c%c%c%s%-*s\n", magic, 1, 0, length & 255, length >> 8, header,
            length - used - 1, ")}");

    int64_t run = matrix->column_stride == 1 ? matrix->columns : 1;
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->columns; j += run)
            fwrite((const char *)matrix->data +
                       (i * matrix->row_stride + j * matrix->column_stride) * size,
                   (size_t)size, (size_t)run, file);
}

planted_status npy_save(const char *path, const planted_matrix *matrix, const Shape *shape,
                        planted_error *error) {
    return file_replace(path, write_npy, &(Content){matrix, shape}, error);
}
