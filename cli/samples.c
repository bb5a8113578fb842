#include "samples.h"

#include "formats/formats.h"
#include "report.h"
#include "tables/views.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

/* From 0. The axis is 0 unless a flag says otherwise. */
static planted_status sample_axis(const Call *call, int axes, int *axis) {
    const char *given = flag(call, "sample-axis");
    char *end = NULL;
    const long number = given ? strtol(given, &end, 10) : flag(call, "transpose") ? axes : 1;
    if (given && flag(call, "transpose"))
        return WRONG_CALL("give --transpose or --sample-axis, not both");
    if (given && (*end || number < 1 || number > axes))
        return WRONG_CALL("--sample-axis takes a number from 1 to %d here, not '%s'", axes, given);
    *axis = (int)number - 1;
    return PLANTED_OK;
}

static planted_status sample_request(const Call *call, MatrixRequest *request) {
    int axis = 0;
    request->holds_samples = true;
    request->selection = (Selection){flag(call, "columns"), flag(call, "ignore")};
    TRY(sample_axis(call, 2, &axis));
    request->is_transposed = axis == 1;
    return PLANTED_OK;
}

/* MATLAB puts the samples last. So, most likely, does a cube that starts with a square image. */
static void say_axis(const Call *call, const char *path, SignalShape shape, int axis) {
    const int64_t *extent = shape.extent;
    if (shape.axes < 3) return;
    if (path == call->arguments[0]) add_number(call, "sample_axis", axis + 1);
    if (flag(call, "sample-axis") || flag(call, "transpose") ||
        !(is_column_major(path) || (extent[0] == extent[1] && extent[1] != extent[2])))
        return;
    warn("%s is %s, and its first axis is taken to hold the %" PRId64 " samples; if the last does, "
         "give --transpose",
         path, shape_words(shape), extent[0]);
}

static planted_status arrange_array(const Call *call, const char *path, int64_t width,
                                    Numbers *numbers) {
    int axis = 0;
    TRY(sample_axis(call, numbers->shape.axes, &axis));
    say_axis(call, path, numbers->shape, axis);
    move_axis_first(numbers, axis);
    const Selection selection = {flag(call, "columns"), flag(call, "ignore")};
    const int64_t n = numbers->matrix.columns;
    if ((selection.columns || selection.ignore) && n != width) {
        bool *kept = memset(TAKE(bool, n), true, (size_t)n);
        TRY(blame(path, select_columns(numbers, selection, kept)));
        keep_columns(numbers, kept);
    }
    return PLANTED_OK;
}

/* A code that is too rare to show in this many of an array's cells is left out as a wild cell. */
enum { SEARCHED_CELLS = 1 << 16, SEARCHED_ROWS_MIN = 8, CODES_MAX = 3 };

static void blank_codes(const Call *call, const char *path, bool may_have_gaps, Numbers *numbers) {
    for (char *rest = flag(call, "missing") ? formatted("%s", flag(call, "missing")) : NULL;
         rest;) {
        char *mark = strsep(&rest, ","), *end = NULL;
        const double code = strtod(mark, &end);
        if (end > mark && !*end) blank_cells(numbers, code);
    }
    for (int turn = 0; turn < CODES_MAX && !flag(call, "keep-outliers"); turn++) {
        planted_matrix some = numbers->matrix;
        const int64_t step =
            holds_array(path) ? 1 + some.rows / (SEARCHED_ROWS_MIN + SEARCHED_CELLS / some.columns)
                              : 1;
        some.rows = (some.rows + step - 1) / step;
        some.row_stride *= step;
        const double code = planted_missing_code(&some);
        if (isnan(code)) return;
        if (!may_have_gaps) {
            warn("%s holds %.9g, which looks like a code for a missing value; it is used as a "
                 "number",
                 path, code);
            return;
        }
        warn("%s holds %.9g in %" PRId64 " of its cells, which are taken as missing", path, code,
             blank_cells(numbers, code));
    }
}

static planted_status read_rows(const Call *call, const char *path, MatrixRequest request,
                                Numbers *numbers) {
    if (!holds_array(path)) TRY(sample_request(call, &request));
    TRY(read_matrix(call, path, request, numbers));
    if (holds_array(path)) TRY(arrange_array(call, path, request.width, numbers));
    blank_codes(call, path, request.may_have_gaps, numbers);
    return PLANTED_OK;
}

planted_status read_samples(const Call *call, const char *path, Numbers *numbers) {
    return read_rows(call, path, (MatrixRequest){.may_have_gaps = true}, numbers);
}

planted_status read_examples(const Call *call, const char *path, Numbers *numbers) {
    return read_rows(call, path, (MatrixRequest){0}, numbers);
}

/* For each of the data's columns, the other file's column of that name, or -1. */
static int64_t *match_names(const Numbers *data, const Numbers *other) {
    json_t *positions = must(json_object());
    for (int64_t j = 0; j < other->matrix.columns; j++)
        json_object_set_new_nocheck(positions, other->names[j], json_integer(j));
    int64_t *source = TAKE(int64_t, data->matrix.columns);
    for (int64_t j = 0; j < data->matrix.columns; j++) {
        const json_t *position = json_object_get(positions, data->names[j]);
        const bool in_place = j < other->matrix.columns && same(data->names[j], other->names[j]);
        source[j] = in_place ? j : position ? json_integer_value(position) : -1;
    }
    json_decref(positions);
    return source;
}

planted_status read_samples_like(const Call *call, const char *path, const Numbers *data,
                                 Numbers *numbers) {
    TRY(read_rows(call, path, (MatrixRequest){.may_have_gaps = true, .width = data->matrix.columns},
                  numbers));
    if (!data->names || !numbers->names) return PLANTED_OK;
    const int64_t rows = numbers->matrix.rows, n = data->matrix.columns;
    const int64_t *source = match_names(data, numbers);
    /* The two files may use different names. Reorder only if a shared name has changed place. */
    bool moved = false;
    for (int64_t j = 0; j < n; j++)
        moved |= source[j] >= 0 && source[j] != j;
    if (!moved) return PLANTED_OK;
    double *cells = TAKE(double, rows *n);
    bool *taken = TAKE(bool, numbers->matrix.columns);
    for (int64_t j = 0; j < n; j++) {
        if (source[j] < 0 || taken[source[j]])
            return WRONG_DATA("%s has its columns in another order than the data, and %s '%.40s'",
                              path, source[j] < 0 ? "lacks" : "the data repeat", data->names[j]);
        taken[source[j]] = true;
        for (int64_t i = 0; i < rows; i++)
            cells[i * n + j] = planted_matrix_at(&numbers->matrix, i, source[j]);
    }
    *numbers = (Numbers){planted_matrix_f64(cells, rows, n), {2, {rows, n}}, data->names};
    return PLANTED_OK;
}

/* Labels may be words themselves. So the first row is a header only if the file has one row too
 * many, and no other row has the same word. */
static bool labels_have_header(const Sheet *sheet, int64_t column, int64_t count) {
    const Word *first = sheet_word(sheet, 0, column);
    if (!first || sheet->rows != count + 1) return false;
    for (int64_t i = 1; i < sheet->rows; i++)
        if (sheet_word(sheet, i, column) == first) return false;
    return true;
}

static planted_status read_labels(const Call *call, const char *path, int64_t count,
                                  planted_matrix *groups) {
    if (holds_array(path)) {
        Numbers numbers;
        TRY(read_numbers(call, path, &numbers));
        *groups = numbers.matrix;
        return PLANTED_OK;
    }
    Sheet sheet;
    CsvOptions options = csv_options(call);
    options.header = HEADER_ABSENT;
    options.separator = ','; /* a label may hold spaces */
    TRY(read_sheet(path, options, NULL, &sheet));
    for (int64_t i = 1; sheet.lines && i < sheet.rows; i++)
        if (sheet.lines[i] > sheet.lines[i - 1] + 1)
            return WRONG_DATA("%s: line %" PRId64 " has no label", path, sheet.lines[i - 1] + 1);
    /* Pandas and R write row names first, under an empty heading. */
    const bool row_names = sheet.columns == 2 && isnan(sheet.cells[0]) && !sheet_word(&sheet, 0, 0);
    if (sheet.columns > 1 + row_names)
        return WRONG_DATA("%s has %" PRId64 " columns; give one label on each line", path,
                          sheet.columns);
    const int64_t header = row_names || labels_have_header(&sheet, row_names, count);
    *groups = planted_matrix_f64(sheet_labels(&sheet, row_names) + header, sheet.rows - header, 1);
    return PLANTED_OK;
}

static planted_status read_with_label_column(const Call *call, const char *path, const char *name,
                                             Numbers *numbers, planted_matrix *groups) {
    Sheet sheet;
    CsvOptions options = csv_options(call);
    if (options.header == HEADER_IF_EVIDENT) options.header = HEADER_PRESENT;
    TRY(read_sheet(path, options, NULL, &sheet));
    for (int64_t column = 0; sheet.names && column < sheet.columns; column++) {
        if (!same(sheet.names[column], name)) continue;
        *groups = planted_matrix_f64(sheet_labels(&sheet, column), sheet.rows, 1);
        MatrixRequest request = {.label = name};
        TRY(sample_request(call, &request));
        if (request.is_transposed) return WRONG_CALL("with --transpose, --groups must name a file");
        return blame(path, sheet_matrix(&sheet, request, numbers));
    }
    return WRONG_DATA("--groups '%.60s' is neither a file nor a column of %s", name, path);
}

planted_status read_grouped(const Call *call, const char *path, const char *labels,
                            Numbers *numbers, planted_matrix *groups) {
    struct stat file;
    const bool is_file =
        holds_array(labels) || (stat(labels, &file) == 0 && !S_ISDIR(file.st_mode));
    if (!is_file && !holds_array(path))
        return read_with_label_column(call, path, labels, numbers, groups);
    TRY(read_examples(call, path, numbers));
    return read_labels(call, labels, numbers->matrix.rows, groups);
}
