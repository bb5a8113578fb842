#include "planted/array.h"

#include "base/matrix.h"
#include "base/numbers.h"
#include "base/options.h"
#include "formats/idx.h"
#include "formats/npy.h"
#include "formats/schemas.h"

#include <sys/mman.h>

planted_options *planted_array_load_options_create(void) {
    return options_create(&array_load_schema);
}

struct planted_array {
    Arena arena;
    Bytes file;
    Shape shape;
    planted_matrix matrix;
};

static planted_status adopt(planted_array *array, const Stored *stored, double resident_bytes,
                            planted_error *error) {
    const Encoding encoding = stored->encoding;
    const Shape *shape = &stored->shape;
    int64_t count = shape_size(shape);
    if (count == 0 || shape->axes == 0)
        return BAD_DATA(error, "it holds %s", count ? "a single number" : "no numbers");
    int64_t rows = shape->axes == 1 ? 1 : shape->extent[0], columns = count / rows;
    bool fits_float32 = encoding.size <= (encoding.kind == STORED_FLOAT ? 4 : 2);
    int size = fits_float32 ? 4 : 8;
    array->shape = *shape;
    array->matrix = (planted_matrix){
        stored->data, fits_float32 ? PLANTED_FLOAT32 : PLANTED_FLOAT64, rows, columns, columns, 1,
        false};

    bool is_native = encoding.kind == STORED_FLOAT && encoding.size == size &&
                     !encoding.big_endian && (uintptr_t)stored->data % (size_t)size == 0;
    if (is_native && (!stored->column_major || shape->axes == 2)) {
        if (stored->column_major)
            array->matrix =
                (planted_matrix){stored->data, array->matrix.type, rows, columns, 1, rows, false};
        array->matrix.streamed = (double)array->file.size > resident_bytes;
        /* One call maps every page, far faster than faulting them in one by one. */
        if (!array->matrix.streamed)
            madvise((void *)array->file.data, (size_t)array->file.size, MADV_POPULATE_READ);
        return PLANTED_OK;
    }
    void *numbers = arena_take(&array->arena, count, (size_t)size);
    if (!numbers) return NO_MEMORY(error);
    stored_decode(stored, array->matrix.type, numbers);
    array->matrix.data = numbers;
    file_unmap(&array->file);
    return PLANTED_OK;
}

static planted_status load(const char *path, const planted_options *options, planted_array *array,
                           planted_error *error) {
    TRY(options_check(options, &array_load_schema, error));
    Stored stored;
    TRY(file_map(path, &array->file, error));
    Arena unpacked = {0};
    planted_status status = idx_is_likely(array->file)
                                ? idx_read(path, array->file.size, &stored, &unpacked, error)
                                : npy_parse(array->file, &stored, error);
    if (status == PLANTED_OK)
        status = adopt(array, &stored, 1e6 * array_load_options(options)->stream_above,
                       error); /* IDX is big-endian, so it is copied */
    arena_release(&unpacked);
    return status;
}

planted_status planted_array_load(const char *path, const planted_options *options,
                                  planted_array **array, planted_error *error) {
    if (!path || !array) return BAD_CALL(error, "the path or the pointer for the array is NULL");
    *array = handle_create(sizeof **array);
    planted_options *defaults = options ? NULL : options_create(&array_load_schema);
    if (!options) options = defaults;
    const planted_status status =
        *array && options ? load(path, options, *array, error) : NO_MEMORY(error);
    planted_options_free(defaults);
    if (status == PLANTED_OK) return status;
    planted_array_free(*array);
    *array = NULL;
    return error_context(status, error, path);
}

planted_matrix planted_array_matrix(const planted_array *array) {
    return array->matrix;
}

const int64_t *planted_array_shape(const planted_array *array, int *axes) {
    *axes = array->shape.axes;
    return array->shape.extent;
}

void planted_array_free(planted_array *array) {
    if (array) file_unmap(&array->file);
    handle_free(array);
}

planted_status planted_array_save(const char *path, const planted_matrix *matrix,
                                  const int64_t *shape, int axes, planted_error *error) {
    TRY(matrix_check(matrix, "the array", error));
    if (axes < 0 || axes > AXES_MAX || (axes > 0 && !shape))
        return BAD_CALL(error, "a shape has 0 to %d axes", AXES_MAX);
    Shape extents = {axes ? axes : 2, {matrix->rows, matrix->columns}};
    if (axes > 0) COPY(extents.extent, shape, axes);
    if (shape_size(&extents) != matrix->rows * matrix->columns)
        return BAD_CALL(error, "the shape does not match the matrix");
    return npy_save(path, matrix, &extents, error);
}
