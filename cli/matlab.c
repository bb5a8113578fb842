#include "matlab.h"

#include <errno.h>
#include <sys/stat.h>

/* The path without its :VARIABLE. */
static char *file_of(const char *path) {
    char *file = formatted("%s", path), *colon = strrchr(file, ':');
    if (colon && !listed(".mat", ending_of(file))) *colon = 0;
    return file;
}

bool is_matlab(const char *path) {
    return listed(".mat", ending_of(file_of(path)));
}

#ifndef MATIO_SONAME
static planted_status read_file(const char *path, Numbers *numbers) {
    (void)path, (void)numbers;
    return WRONG_DATA("this build cannot read .mat files; install matio, and build again");
}
#else

#include <dlfcn.h>
#include <matio.h>

/* A compressed variable may unpack to a free allowance plus this many times its file's size. */
enum { EXPANSION_MAX = 100, EXPANSION_FREE = 64 << 20 };
/* A message has room for about this many variables' names. */
enum { NAMES_LISTED_MAX = 20 };

static void *library;
#define MATIO(name) (__extension__(__typeof__(name) *) dlsym(library, #name))

/* matio reports damage only in its log, and then carries on. */
static bool damaged;

static void note_damage(int level, char *message) { // NOLINT(readability-non-const-parameter)
    (void)message;
    damaged |= level <= MATIO_LOG_LEVEL_WARNING;
}

static double entry_at(const matvar_t *variable, size_t at) {
    switch (variable->class_type) {
    case MAT_C_DOUBLE: return ((const double *)variable->data)[at];
    case MAT_C_SINGLE: return ((const float *)variable->data)[at];
    case MAT_C_INT8: return ((const int8_t *)variable->data)[at];
    case MAT_C_UINT8: return ((const uint8_t *)variable->data)[at];
    case MAT_C_INT16: return ((const int16_t *)variable->data)[at];
    case MAT_C_UINT16: return ((const uint16_t *)variable->data)[at];
    case MAT_C_INT32: return ((const int32_t *)variable->data)[at];
    case MAT_C_UINT32: return ((const uint32_t *)variable->data)[at];
    case MAT_C_INT64: return (double)((const int64_t *)variable->data)[at];
    default: return (double)((const uint64_t *)variable->data)[at];
    }
}

/* From MATLAB's column-major order to row-major. */
static Numbers by_rows(const matvar_t *variable, int64_t size) {
    const int64_t rows = (int64_t)variable->dims[0], columns = size / rows;
    Numbers numbers = {.shape.axes = variable->rank};
    for (int axis = 0; axis < variable->rank; axis++)
        numbers.shape.extent[axis] = (int64_t)variable->dims[axis];
    double *cells = TAKE(double, size);
    for (int64_t j = 0; j < columns; j++) {
        size_t source = 0, rest = (size_t)j;
        for (int axis = variable->rank - 1; axis > 0; rest /= variable->dims[axis--])
            source = source * variable->dims[axis] + rest % variable->dims[axis];
        for (int64_t i = 0; i < rows; i++)
            cells[i * columns + j] = entry_at(variable, source * (size_t)rows + (size_t)i);
    }
    numbers.matrix = planted_matrix_f64(cells, rows, columns);
    return numbers;
}

static planted_status read_variable(mat_t *file, matvar_t *variable, double file_size,
                                    Numbers *numbers) {
    if (variable->class_type == MAT_C_SPARSE)
        return WRONG_DATA("it is sparse; save full(...) of it");
    if (variable->class_type < MAT_C_DOUBLE || variable->class_type > MAT_C_UINT64 ||
        variable->isComplex)
        return WRONG_DATA(
            "it is not an array of real numbers; for a table, use writetable or table2array");
    double size = 1;
    for (int axis = 0; axis < variable->rank; axis++)
        size *= (double)variable->dims[axis];
    if (size < 1 || variable->rank < 2 || variable->rank > SHAPE_AXES_MAX)
        return WRONG_DATA("it is empty, or has more than %d axes", SHAPE_AXES_MAX);
    if (8 * size > EXPANSION_FREE + EXPANSION_MAX * file_size)
        return WRONG_DATA("it is truncated, or unpacks to more than %d times its size",
                          EXPANSION_MAX);
    if (MATIO(Mat_VarReadDataAll)(file, variable) != 0 || damaged || !variable->data)
        return WRONG_DATA("it is damaged or truncated");
    *numbers = by_rows(variable, (int64_t)size);
    return PLANTED_OK;
}

static planted_status find_variable(mat_t *file, const char *name, matvar_t **variable) {
    size_t count = 0;
    char *const *names = MATIO(Mat_GetDir)(file, &count);
    if (!*name && count == 1 && names[0]) name = names[0];
    *variable = *name ? MATIO(Mat_VarReadInfo)(file, name) : NULL;
    if (*variable) return PLANTED_OK;
    if (damaged || count == 0) return WRONG_DATA("it is empty, damaged or truncated");
    const char *list = "";
    for (size_t i = 0; i < count && i < NAMES_LISTED_MAX; i++)
        if (names[i]) list = formatted("%s%s%s", list, *list ? ", " : "", names[i]);
    return WRONG_DATA("name one of its variables after a colon: %s", list);
}

static planted_status read_file(const char *path, Numbers *numbers) {
    const char *name = file_of(path), *wanted = path + strlen(name);
    struct stat about;
    if (stat(name, &about) != 0)
        return FAIL(PLANTED_IO_FAILED, "%s: cannot open it: %s", name, strerror(errno));
    if (!library) library = dlopen(MATIO_SONAME, RTLD_LAZY);
    if (!library) return WRONG_DATA("reading it needs " MATIO_SONAME ", which is not installed");
    MATIO(Mat_LogInitFunc)("planted", note_damage);
    mat_t *file = MATIO(Mat_Open)(name, MAT_ACC_RDONLY);
    if (!file) return WRONG_DATA("it is not a .mat file; in Octave, save with -v7");
    matvar_t *variable = NULL;
    planted_status status = find_variable(file, wanted + (*wanted == ':'), &variable);
    if (status == PLANTED_OK)
        status = read_variable(file, variable, (double)about.st_size, numbers);
    MATIO(Mat_VarFree)(variable);
    MATIO(Mat_Close)(file);
    return status;
}
#endif

planted_status read_matlab(const Call *call, const char *path, Numbers *numbers) {
    (void)call;
    return blame(path, read_file(path, numbers));
}
