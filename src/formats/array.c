#include "planted/array.h"

#include "base/matrix.h"
#include "base/numbers.h"
#include "base/options.h"
#include "formats/npy.h"
#include "formats/readers.h"
#include "formats/schemas.h"

#include <sys/mman.h>

#define BYTES_PER_MB 1e6

planted_options *planted_array_load_options_create(void) {
    return options_create(&array_load_schema);
}

struct planted_array {
    Arena arena;
    Bytes file;
    Shape shape;
    planted_matrix matrix;
};

/* The narrower type that holds the numbers exactly, or else float64. */
static planted_type type_for(Encoding encoding) {
    const int exact_size = encoding.kind == STORED_FLOAT ? sizeof(float) : sizeof(int16_t);
    return encoding.size <= exact_size ? PLANTED_FLOAT32 : PLANTED_FLOAT64;
}

/* Whether a matrix of this type can point straight into the mapped file. */
static bool is_usable_in_place(const Stored *stored, planted_type type, Bytes file) {
    const uintptr_t address = (uintptr_t)stored->data;
    return address - (uintptr_t)file.data < (uintptr_t)file.size &&
           encoding_is_native(stored->encoding, type) && address % type_size(type) == 0 &&
           (!stored->column_major || stored->shape.axes == 2);
}

static void use_in_place(planted_array *array, const Stored *stored, double resident_bytes_max) {
    planted_matrix *matrix = &array->matrix;
    if (stored->column_major) {
        matrix->row_stride = 1;
        matrix->column_stride = matrix->rows;
    }
    matrix->streamed = (double)array->file.size > resident_bytes_max;
    /* One call maps every page, far faster than faulting them in one by one. */
    if (!matrix->streamed)
        madvise((void *)array->file.data, (size_t)array->file.size, MADV_POPULATE_READ);
}

static planted_status make_matrix(planted_array *array, const Stored *stored,
                                  double resident_bytes_max, planted_error *error) {
    const Shape *shape = &stored->shape;
    const int64_t count = shape_size(shape);
    if (count == 0 || shape->axes == 0)
        return BAD_DATA(error, "it holds %s", count ? "a single number" : "no numbers");
    const int64_t rows = shape->axes == 1 ? 1 : shape->extent[0], columns = count / rows;
    const planted_type type = type_for(stored->encoding);
    array->shape = *shape;
    array->matrix = (planted_matrix){stored->data, type, rows, columns, columns, 1, false};
    if (is_usable_in_place(stored, type, array->file)) {
        use_in_place(array, stored, resident_bytes_max);
        return PLANTED_OK;
    }
    void *numbers = arena_take(&array->arena, count, type_size(type));
    if (!numbers) return NO_MEMORY(error);
    stored_decode(stored, type, numbers);
    array->matrix.data = numbers;
    file_unmap(&array->file);
    return PLANTED_OK;
}

static planted_status load(const char *path, const planted_options *options, planted_array *array,
                           planted_error *error) {
    TRY(options_check(options, &array_load_schema, error));
    TRY(map_named_file(path, &array->file, error));
    const double resident_bytes_max = BYTES_PER_MB * array_load_options(options)->stream_above;
    const Source source = {.path = path, .bytes = array->file, .member = archive_member(path)};
    Stored stored;
    Arena scratch = {0};
    planted_status status = source_read_array(&source, &stored, &scratch, error);
    if (status == PLANTED_OK) status = make_matrix(array, &stored, resident_bytes_max, error);
    arena_release(&scratch);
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
    if (!matrix) return BAD_CALL(error, "no matrix was given for the array");
    /* A recovery that finds no components has none to write, and no scores. */
    if (smaller(matrix->rows, matrix->columns) != 0) TRY(matrix_check(matrix, "the array", error));
    if (axes < 0 || axes > AXES_MAX || (axes > 0 && !shape))
        return BAD_CALL(error, "a shape has 0 to %d axes", AXES_MAX);
    Shape extents = {axes ? axes : 2, {matrix->rows, matrix->columns}};
    if (axes > 0) COPY(extents.extent, shape, axes);
    if (shape_size(&extents) != matrix->rows * matrix->columns)
        return BAD_CALL(error, "the shape does not match the matrix");
    return npy_save(path, matrix, &extents, error);
}
