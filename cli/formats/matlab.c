/* MATLAB's .mat files, through matio. A member is a variable, or a part of one as MATLAB writes it:
 * s.data, s(2).data or c{3}. */
#include "formats/readers.h"

#include <matio.h>
#include <stdlib.h>

#define MATIO(name) LOADED(file, name)

/* matio reports damage only in its log, and then carries on. */
static bool damaged, truncated;

static void note_damage(int level, char *message) { // NOLINT(readability-non-const-parameter)
    truncated |= strstr(message, "end-of-file") != NULL;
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

static bool is_numeric(const matvar_t *variable) {
    return variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64;
}

static double entry_count(const matvar_t *variable) {
    double count = 1;
    for (int axis = 0; axis < variable->rank; axis++)
        count *= (double)variable->dims[axis];
    return count;
}

/* From MATLAB's column-major order to row-major. */
static planted_status by_rows(const InputFile *file, const matvar_t *variable, Numbers *numbers) {
    if (variable->class_type == MAT_C_SPARSE)
        return WRONG_DATA("it is sparse; save full(...) of it");
    if (!is_numeric(variable) || variable->isComplex)
        return WRONG_DATA(
            "it is not an array of real numbers; for a table, use writetable or table2array");
    SignalShape shape = {.axes = variable->rank};
    for (int axis = 0; axis < variable->rank && axis < SHAPE_AXES_MAX; axis++)
        shape.extent[axis] = (int64_t)variable->dims[axis];
    const size_t size = MATIO(Mat_SizeOfClass)((int)variable->class_type);
    TRY(check_extents(file->size, shape, size));
    if (!variable->data || variable->rank < 2 ||
        (double)variable->nbytes < entry_count(variable) * (double)size)
        return WRONG_DATA("it is damaged or truncated");
    const planted_type type = type_for(variable->class_type == MAT_C_SINGLE, size);
    void *cells = numbers_create(shape, type, numbers);
    const int64_t rows = numbers->matrix.rows, columns = numbers->matrix.columns;
    for (int64_t j = 0; j < columns; j++) {
        size_t source = 0, rest = (size_t)j;
        for (int axis = variable->rank - 1; axis > 0; rest /= variable->dims[axis--])
            source = source * variable->dims[axis] + rest % variable->dims[axis];
        for (int64_t i = 0; i < rows; i++)
            set_cell(cells, type, i * columns + j,
                     entry_at(variable, source * (size_t)rows + (size_t)i));
    }
    return PLANTED_OK;
}

typedef struct {
    double bytes;
    bool has_code; /* a function handle or an object, of which matio complains in a sound file */
} Contents;

/* matio reads a struct or a cell array whole, so all its parts count towards the limit. */
static void add_contents(const InputFile *file, const matvar_t *variable, Contents *contents) {
    if (!variable) return;
    const enum matio_classes kind = variable->class_type;
    contents->has_code |= kind == MAT_C_FUNCTION || kind == MAT_C_OPAQUE || kind == MAT_C_OBJECT;
    if (is_numeric(variable) || kind == MAT_C_CHAR)
        contents->bytes += entry_count(variable) * (double)MATIO(Mat_SizeOfClass)((int)kind) *
                           (variable->isComplex ? 2 : 1);
    if ((kind != MAT_C_STRUCT && kind != MAT_C_CELL) || !variable->data) return;
    for (size_t i = 0; i < variable->nbytes / sizeof(matvar_t *); i++)
        add_contents(file, ((matvar_t **)variable->data)[i], contents);
}

static planted_status enter_field(const InputFile *file, const char **path, size_t index,
                                  matvar_t **part) {
    const size_t length = **path == '.' ? strcspn(++*path, ".({") : 0;
    const unsigned count = MATIO(Mat_VarGetNumberOfFields)(*part);
    char *const *names = MATIO(Mat_VarGetStructFieldnames)(*part);
    const char *list = "", *wanted = formatted("%.*s", (int)length, *path);
    *path += length;
    for (unsigned i = 0; names && i < count; i++) {
        list = with_name(list, names[i] ? names[i] : "");
        if (!same(names[i], wanted)) continue;
        *part = MATIO(Mat_VarGetStructFieldByIndex)(*part, i, index);
        return PLANTED_OK;
    }
    return WRONG_DATA("it is a struct; name one of its fields after a dot: %s", list);
}

static planted_status find_part(const InputFile *file, const char *path, matvar_t **part) {
    while (*part && ((*part)->class_type == MAT_C_STRUCT || (*part)->class_type == MAT_C_CELL)) {
        const bool is_cell = (*part)->class_type == MAT_C_CELL;
        const double count = entry_count(*part);
        long number = count == 1;
        if (*path == '(' || *path == '{') {
            char *end = NULL;
            number = strtol(path + 1, &end, 10);
            path = end + (*end == ')' || *end == '}');
        }
        if (number < 1 || (double)number > count || number > INT32_MAX)
            return WRONG_DATA("it has %.0f elements; name one, as in %s", count,
                              is_cell ? "{1}" : "(1)");
        if (is_cell)
            *part = MATIO(Mat_VarGetCell)(*part, (int)number - 1);
        else
            TRY(enter_field(file, &path, (size_t)number - 1, part));
    }
    if (!*part) return WRONG_DATA("it is damaged or truncated");
    return *path ? WRONG_DATA("it has no part '%.40s'", path) : PLANTED_OK;
}

static planted_status read_variable(const InputFile *file, mat_t *mat, matvar_t *variable,
                                    const char *path, Numbers *numbers) {
    Contents contents = {0};
    add_contents(file, variable, &contents);
    if (contents.bytes > unpacked_bytes_max(file->size)) return UNPACKS_TOO_FAR;
    matvar_t *part = variable;
    TRY(find_part(file, path, &part));
    damaged = false; /* what other variables hold does not matter */
    const bool failed =
        is_numeric(part) && (MATIO(Mat_VarReadDataAll)(mat, variable) != 0 || damaged);
    if (truncated || (failed && !contents.has_code))
        return WRONG_DATA("it is damaged or truncated");
    /* Reading may have replaced the parts. */
    part = variable;
    TRY(find_part(file, path, &part));
    return by_rows(file, part, numbers);
}

/* A file of one variable need not name it. The nameless one holds function handles' workspaces. */
static planted_status find_variable(const InputFile *file, mat_t *mat, const char *name,
                                    matvar_t **variable) {
    size_t count = 0, named = 0;
    char *const *names = MATIO(Mat_GetDir)(mat, &count);
    const char *list = "", *last = "";
    for (size_t i = 0; names && i < count; i++) {
        if (!names[i] || !*names[i]) continue;
        list = with_name(list, last = names[i]);
        named++;
    }
    if (!*name && named == 1) name = last;
    *variable = *name ? MATIO(Mat_VarReadInfo)(mat, name) : NULL;
    if (*variable) return PLANTED_OK;
    if (named == 0) return WRONG_DATA("it is empty, damaged or truncated");
    return WRONG_DATA("name one of its variables after a colon: %s", list);
}

planted_status read_matlab(const InputFile *file, Numbers *numbers) {
    MATIO(Mat_LogInitFunc)("planted", note_damage);
    mat_t *mat = MATIO(Mat_Open)(file->name, MAT_ACC_RDONLY);
    if (!mat) return WRONG_DATA("it is not a .mat file; in Octave, save with -v7");
    const size_t length = strcspn(file->member, ".({");
    matvar_t *variable = NULL;
    planted_status status =
        find_variable(file, mat, formatted("%.*s", (int)length, file->member), &variable);
    if (status == PLANTED_OK)
        status = read_variable(file, mat, variable, file->member + length, numbers);
    MATIO(Mat_VarFree)(variable);
    MATIO(Mat_Close)(mat);
    return status;
}
