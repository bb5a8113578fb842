#include "numbers.h"

#include <math.h>

const char *shape_words(SignalShape shape) {
    const char *words = "";
    for (int axis = 0; axis < shape.axes; axis++)
        words = formatted("%s%s%" PRId64, words, axis ? "x" : "", shape.extent[axis]);
    return words;
}

Numbers numbers_of_matrix(planted_matrix matrix, const char *const *names) {
    return (Numbers){matrix, {2, {matrix.rows, matrix.columns}}, names};
}

static size_t cell_size(planted_type type) {
    return type == PLANTED_FLOAT32 ? sizeof(float) : sizeof(double);
}

static int64_t size_from(const SignalShape *shape, int first) {
    int64_t size = 1;
    for (int axis = first; axis < shape->axes; axis++)
        size *= shape->extent[axis];
    return size;
}

void *numbers_create(SignalShape shape, planted_type type, Numbers *numbers) {
    const int64_t rows = shape.axes > 1 ? shape.extent[0] : 1,
                  columns = size_from(&shape, shape.axes > 1);
    void *cells = take(rows * columns, cell_size(type));
    *numbers = (Numbers){{cells, type, rows, columns, columns, 1, false}, shape, NULL};
    return cells;
}

void move_axis_first(Numbers *numbers, int axis) {
    const planted_matrix given = numbers->matrix;
    if (axis == 0) return;
    if (numbers->shape.axes == 2) {
        *numbers = numbers_of_matrix((planted_matrix){given.data, given.type, given.columns,
                                                      given.rows, given.column_stride,
                                                      given.row_stride, given.streamed},
                                     NULL);
        return;
    }
    SignalShape shape = numbers->shape;
    const int64_t count = shape.extent[axis], inner = size_from(&shape, axis + 1),
                  runs = given.columns / count / inner;
    memmove(shape.extent + 1, shape.extent, (size_t)axis * sizeof *shape.extent);
    shape.extent[0] = count;
    void *cells = numbers_create(shape, given.type, numbers);
    for (int64_t i = 0; i < given.rows; i++)
        for (int64_t sample = 0; sample < count; sample++)
            for (int64_t run = 0, at = (sample * given.rows + i) * runs * inner; run < runs; run++)
                for (int64_t k = 0; k < inner; k++)
                    set_cell(cells, given.type, at++,
                             planted_matrix_at(&given, i, (run * count + sample) * inner + k));
}

void keep_columns(Numbers *numbers, const bool *kept) {
    planted_matrix given = numbers->matrix;
    int64_t *sources = TAKE(int64_t, given.columns), count = 0;
    const char **names = numbers->names ? TAKE(const char *, given.columns) : NULL;
    for (int64_t j = 0; j < given.columns; j++) {
        if (kept[j] && names) names[count] = numbers->names[j];
        if (kept[j]) sources[count++] = j;
    }
    if (count == given.columns) return;
    if (count == 0 || sources[count - 1] - sources[0] == count - 1) {
        given.data = (const char *)given.data +
                     sources[0] * given.column_stride * (int64_t)cell_size(given.type);
        given.columns = count;
        *numbers = numbers_of_matrix(given, names);
        return;
    }
    void *cells = numbers_create((SignalShape){2, {given.rows, count}}, given.type, numbers);
    numbers->names = names;
    for (int64_t i = 0; i < given.rows; i++)
        for (int64_t j = 0; j < count; j++)
            set_cell(cells, given.type, i * count + j, planted_matrix_at(&given, i, sources[j]));
}

int64_t blank_cells(Numbers *numbers, double code) {
    const Numbers given = *numbers;
    const planted_matrix *matrix = &given.matrix;
    if (matrix->type == PLANTED_FLOAT32) code = (float)code;
    int64_t count = 0;
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->columns; j++)
            count += planted_matrix_at(matrix, i, j) == code;
    if (count == 0) return 0;
    void *cells = numbers_create(given.shape, matrix->type, numbers);
    numbers->names = given.names;
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->columns; j++) {
            const double cell = planted_matrix_at(matrix, i, j);
            set_cell(cells, matrix->type, i * matrix->columns + j, cell == code ? NAN : cell);
        }
    return count;
}

planted_status check_extents(int64_t file_size, SignalShape shape, size_t stored_size) {
    double size = 1;
    for (int axis = 0; axis < shape.axes && axis < SHAPE_AXES_MAX; axis++)
        size *= shape.extent[axis] > 0 ? (double)shape.extent[axis] : 0;
    if (size < 2 || shape.axes > SHAPE_AXES_MAX)
        return WRONG_DATA("it is empty or a single number, or has more than %d axes",
                          SHAPE_AXES_MAX);
    return size * (double)stored_size > unpacked_bytes_max(file_size) ? UNPACKS_TOO_FAR
                                                                      : PLANTED_OK;
}
