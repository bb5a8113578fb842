#include "inputs.h"

#include "formats/formats.h"
#include "tables/views.h"

#include <math.h>
#include <stdlib.h>

CsvOptions csv_options(const Call *call) {
    const char *decimal = flag(call, "decimal"), *header = flag(call, "header");
    CsvOptions options = {.encoding = flag(call, "encoding"), .missing = flag(call, "missing")};
    if (decimal) options.decimal = listed("comma", decimal) ? ',' : '.';
    if (header) options.header = listed("yes", header) ? HEADER_PRESENT : HEADER_ABSENT;
    return options;
}

static SignalShape shape_from(const int64_t *extent, int axes) {
    SignalShape shape = {.axes = axes};
    memcpy(shape.extent, extent, (size_t)axes * sizeof *extent);
    return shape;
}

planted_status read_matrix(const Call *call, const char *path, MatrixRequest request,
                           Numbers *numbers) {
    if (holds_array(path)) return read_array(path, call->array_options, numbers);
    Sheet sheet;
    CsvOptions options = csv_options(call);
    /* These outputs have a row for each of the file's. */
    options.keep_empty_rows =
        request.may_have_gaps && (flag(call, "scores") || flag(call, "denoised"));
    TRY(read_sheet(path, options, NULL, &sheet));
    return blame(path, sheet_matrix(&sheet, request, numbers));
}

planted_status read_numbers(const Call *call, const char *path, Numbers *numbers) {
    return read_matrix(call, path, (MatrixRequest){0}, numbers);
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
    if (holds_array(path)) {
        Numbers numbers;
        TRY(read_numbers(call, path, &numbers));
        TRY(blame(path, planted_table_create(numbers.matrix.rows, table, &failure)));
        return planted_table_add_numbers(keep(KEPT_TABLE, *table),
                                         unnamed_columns(numbers.matrix.columns, target),
                                         &numbers.matrix, &failure);
    }
    Sheet sheet;
    CsvOptions options = csv_options(call);
    options.keep_empty_rows = every_row;
    TRY(read_sheet(path, options, target, &sheet));
    if (!sheet.names && same(target, "y")) sheet.names = unnamed_columns(sheet.columns, target);
    return blame(path, sheet_table(&sheet, table));
}

planted_status read_prior(const Call *call, const char *path, planted_prior **prior) {
    *prior = NULL;
    const planted_option_info *option = NULL;
    for (int i = 0; !path && (option = planted_options_describe(call->prior_options, i)); i++)
        if (flag(call, option->name))
            return WRONG_CALL("--%s applies only with --prior", option->name);
    if (!path) return PLANTED_OK;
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
