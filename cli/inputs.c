#include "inputs.h"

#include "input_formats.h"
#include "tables/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

static SheetOptions sheet_options(const Call *call) {
    const char *decimal = flag(call, "decimal"), *header = flag(call, "header");
    SheetOptions options = {.encoding = flag(call, "encoding")};
    if (decimal) options.decimal = listed("comma", decimal) ? ',' : '.';
    if (header) options.header = listed("yes", header) ? HEADER_PRESENT : HEADER_ABSENT;
    return options;
}

static SignalShape shape_from(const int64_t *extent, int axes) {
    SignalShape shape = {.axes = axes};
    memcpy(shape.extent, extent, (size_t)axes * sizeof *extent);
    return shape;
}

static planted_status read_matrix(const Call *call, const char *path, bool may_have_gaps,
                                  Numbers *numbers) {
    ArrayReader *read_array = array_reader(path);
    if (read_array) return read_array(call, path, numbers);
    Sheet sheet;
    SheetOptions options = sheet_options(call);
    /* These outputs have a row for each of the file's. */
    options.keep_empty_rows = may_have_gaps && (flag(call, "scores") || flag(call, "denoised"));
    TRY(blame(path, sheet_read(path, options, &sheet)));
    if (may_have_gaps && !sheet.names && !flag(call, "header") && isnan(sheet.cells[0]) &&
        !sheet_word(&sheet, 0, 0))
        return WRONG_DATA("%s: line %" PRId64
                          " starts with an empty cell, so it may be names or data; say "
                          "which with --header yes or --header no",
                          path, sheet.lines[0]);
    sheet.may_have_gaps = may_have_gaps;
    TRY(blame(path, sheet_matrix(&sheet, &numbers->matrix)));
    numbers->shape = (SignalShape){2, {numbers->matrix.rows, numbers->matrix.columns}};
    const int64_t row_names = (const double *)numbers->matrix.data - sheet.cells;
    numbers->names = sheet.names ? sheet.names + row_names : NULL;
    return PLANTED_OK;
}

planted_status read_numbers(const Call *call, const char *path, Numbers *numbers) {
    return read_matrix(call, path, false, numbers);
}

planted_status read_samples(const Call *call, const char *path, Numbers *numbers) {
    return read_matrix(call, path, true, numbers);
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
    TRY(read_samples(call, path, numbers));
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
    if (array_reader(path)) {
        Numbers numbers;
        TRY(read_numbers(call, path, &numbers));
        *groups = numbers.matrix;
        return PLANTED_OK;
    }
    Sheet sheet;
    SheetOptions options = sheet_options(call);
    options.header = HEADER_ABSENT;
    options.separator = ','; /* a label may hold spaces */
    TRY(blame(path, sheet_read(path, options, &sheet)));
    for (int64_t i = 1; i < sheet.rows; i++)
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
    SheetOptions options = sheet_options(call);
    if (options.header == HEADER_IF_WORDS) options.header = HEADER_PRESENT;
    TRY(blame(path, sheet_read(path, options, &sheet)));
    for (int64_t column = 0; sheet.names && column < sheet.columns; column++) {
        if (!same(sheet.names[column], name)) continue;
        *groups = planted_matrix_f64(sheet_labels(&sheet, column), sheet.rows, 1);
        TRY(blame(path, sheet_matrix_without(&sheet, column, &numbers->matrix)));
        numbers->shape = (SignalShape){2, {numbers->matrix.rows, numbers->matrix.columns}};
        return PLANTED_OK;
    }
    return WRONG_DATA("--groups '%.60s' is neither a file nor a column of %s", name, path);
}

planted_status read_grouped(const Call *call, const char *path, const char *labels,
                            Numbers *numbers, planted_matrix *groups) {
    struct stat file;
    const bool is_file = stat(labels, &file) == 0 && !S_ISDIR(file.st_mode);
    if (!is_file && !array_reader(path))
        return read_with_label_column(call, path, labels, numbers, groups);
    TRY(read_numbers(call, path, numbers));
    return read_labels(call, labels, numbers->matrix.rows, groups);
}

/* As so many equal rows of finite doubles. */
static planted_status as_signals(const char *path, int64_t count, Numbers *signals) {
    const planted_matrix given = signals->matrix;
    const int64_t size = given.rows * given.columns;
    double *flat = TAKE(double, size);
    for (int64_t i = 0; i < size; i++) {
        flat[i] = planted_matrix_at(&given, i / given.columns, i % given.columns);
        if (!isfinite(flat[i]))
            return WRONG_DATA("%s: entry %" PRId64 " is NaN or infinite", path, i + 1);
    }
    signals->matrix = planted_matrix_f64(flat, count, size / count);
    if (count > 1) signals->shape = shape_of_row(signals);
    return PLANTED_OK;
}

planted_status read_signals_of_length(const Call *call, const char *path, int64_t length,
                                      Numbers *signals) {
    TRY(read_numbers(call, path, signals));
    const int64_t rows = signals->matrix.rows, size = rows * signals->matrix.columns;
    if (size == length || signals->matrix.columns == length)
        return as_signals(path, size / length, signals);
    return WRONG_DATA("%s holds %" PRId64 " numbers, but the data have %" PRId64 " columns%s", path,
                      size, length, size % length ? "" : "; give a row for each spike");
}

planted_status read_signals(const Call *call, const char *path, int64_t count, Numbers *signals) {
    TRY(read_numbers(call, path, signals));
    const planted_matrix given = signals->matrix;
    if (count > 1 && (given.rows != count || given.columns == 1))
        return WRONG_DATA("%s is %s, but needs a row or an image for each of the %" PRId64
                          " spikes",
                          path, shape_words(signals->shape), count);
    return as_signals(path, count, signals);
}

static const char **unnamed_columns(int64_t count, const char *target) {
    const char **names = TAKE(const char *, count);
    if (same(target, "y")) names[count - 1] = target;
    return names;
}

planted_status read_table(const Call *call, const char *path, bool every_row, const char *target,
                          planted_table **table) {
    if (array_reader(path)) {
        Numbers numbers;
        TRY(read_numbers(call, path, &numbers));
        TRY(blame(path, planted_table_create(numbers.matrix.rows, table, &failure)));
        return planted_table_add_numbers(keep(KEPT_TABLE, *table),
                                         unnamed_columns(numbers.matrix.columns, target),
                                         &numbers.matrix, &failure);
    }
    Sheet sheet;
    SheetOptions options = sheet_options(call);
    options.keep_empty_rows = every_row;
    TRY(blame(path, sheet_read(path, options, &sheet)));
    if (!sheet.names && same(target, "y")) sheet.names = unnamed_columns(sheet.columns, target);
    return blame(path, sheet_table(&sheet, table));
}

planted_status read_prior(const Call *call, const char *path, planted_prior **prior) {
    *prior = NULL;
    if (!path)
        return flag(call, "activations") ? WRONG_CALL("--activations applies only with --prior")
                                         : PLANTED_OK;
    TRY(planted_prior_load(path, call->prior_options, prior, &failure));
    keep(KEPT_PRIOR, *prior);
    return PLANTED_OK;
}

planted_status draw_network(const Call *call, planted_prior **prior) {
    SignalShape widths;
    TRY(parse_extents("network", flag(call, "network"), &widths));
    uint64_t seed = (uint64_t)strtod(planted_options_get(call->options, "seed"), NULL);
    TRY(planted_prior_random(widths.extent, widths.axes, seed, prior, &failure));
    keep(KEPT_PRIOR, *prior);
    return PLANTED_OK;
}

planted_status parse_extents(const char *name, const char *text, SignalShape *shape) {
    char *end = NULL;
    *shape = (SignalShape){0};
    for (const char *at = text; shape->axes < SHAPE_AXES_MAX; at = end + 1) {
        int64_t extent = shape->extent[shape->axes++] = strtoll(at, &end, 10);
        if (extent < 1 || extent > INT32_MAX || !strchr("x,-", *end)) break;
        if (!*end) return PLANTED_OK;
    }
    return WRONG_CALL(
        "--%s takes up to %d positive whole numbers, separated by commas or x; got '%s'", name,
        SHAPE_AXES_MAX, text);
}

SignalShape shape_of_row(const Numbers *numbers) {
    int skipped = numbers->shape.axes > 1;
    return shape_from(numbers->shape.extent + skipped, numbers->shape.axes - skipped);
}

SignalShape shape_of_prior(const planted_prior *prior) {
    int axes = 0;
    const int64_t *extent = planted_prior_shape(prior, &axes);
    return shape_from(extent, axes);
}

const char *shape_words(SignalShape shape) {
    const char *words = "";
    for (int axis = 0; axis < shape.axes; axis++)
        words = formatted("%s%s%" PRId64, words, axis ? "x" : "", shape.extent[axis]);
    return words;
}
