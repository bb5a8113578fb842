#include "inputs.h"

#include "matlab.h"
#include "tables/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static bool is_binary(const char *path) {
    return listed(".npy|.npz|.gz|.idx", ending_of(path)) ||
           (strstr(path, "-ubyte") && !listed(".csv", ending_of(path)));
}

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

planted_status read_numbers(const Call *call, const char *path, Numbers *numbers) {
    if (is_matlab(path)) return blame(path, read_matlab(path, numbers));
    if (is_binary(path)) {
        planted_array *array = NULL;
        int axes = 0;
        TRY(planted_array_load(path, call->array_options, &array, &failure));
        const int64_t *extent = planted_array_shape(keep(KEPT_ARRAY, array), &axes);
        *numbers = (Numbers){planted_array_matrix(array), shape_from(extent, axes)};
        return PLANTED_OK;
    }
    Sheet sheet;
    TRY(blame(path, sheet_read(path, sheet_options(call), &sheet)));
    TRY(blame(path, sheet_matrix(&sheet, &numbers->matrix)));
    numbers->shape = (SignalShape){2, {numbers->matrix.rows, numbers->matrix.columns}};
    return PLANTED_OK;
}

planted_status read_signal(const Call *call, const char *path, int64_t length, Numbers *signal) {
    TRY(read_numbers(call, path, signal));
    const planted_matrix given = signal->matrix;
    const int64_t size = given.rows * given.columns;
    if (length && size != length)
        return WRONG_DATA("%s holds %" PRId64 " numbers, but the data have %" PRId64 " columns",
                          path, size, length);
    double *flat = TAKE(double, size);
    for (int64_t i = 0; i < size; i++) {
        flat[i] = planted_matrix_at(&given, i / given.columns, i % given.columns);
        if (!isfinite(flat[i]))
            return WRONG_DATA("%s: entry %" PRId64 " is NaN or infinite", path, i + 1);
    }
    signal->matrix = planted_matrix_f64(flat, 1, size);
    return PLANTED_OK;
}

static const char **unnamed_columns(int64_t count, const char *target) {
    const char **names = TAKE(const char *, count);
    if (same(target, "y")) names[count - 1] = target;
    return names;
}

planted_status read_table(const Call *call, const char *path, bool every_row, const char *target,
                          planted_table **table) {
    if (is_binary(path) || is_matlab(path)) {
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
