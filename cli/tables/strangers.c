#include "tables/strangers.h"

#include "tables/header.h"

#include <math.h>

/* With fewer channels than this, no column can be told from the rest. Strangers stand at the ends,
 * and are at most one in so many of the columns. */
enum { CHANNELS_MIN = 8, COLUMNS_PER_STRANGER = 5, WARNINGS_MAX = 12 };

static const char *column_words(const Numbers *numbers, int64_t column) {
    return numbers->names && *numbers->names[column]
               ? formatted("column '%.40s'", numbers->names[column])
               : formatted("column %" PRId64, column + 1);
}

void warn_of_column(const char *path, const Numbers *numbers, int64_t column, const char *reason) {
    if (reading_warning_count < WARNINGS_MAX)
        warn("%s: %s is set aside: %s", path, column_words(numbers, column), reason);
}

static planted_matrix column_as_row(const planted_matrix *m, int64_t column) {
    return (planted_matrix){(const double *)m->data + column * m->column_stride,
                            m->type,
                            1,
                            m->rows,
                            1,
                            m->row_stride,
                            false};
}

/* In a steady drift every channel rises, and none is an axis. */
static bool is_axis(const planted_matrix *m, int64_t column) {
    return is_smooth_axis(column_as_row(m, column)) &&
           !is_smooth_axis(column_as_row(m, (column + m->columns + 1) / 2));
}

bool starts_with_axis(const Numbers *numbers) {
    return numbers->matrix.columns > 1 && is_axis(&numbers->matrix, 0);
}

static bool names_a_spectral_axis(const char *name) {
    static const char *const stems[] = {"wave",  "lambda", "freq",    "energy", "shift",
                                        "ppm",   "m/z",    "theta",   "nm",     "cm-1",
                                        "cm^-1", "1/cm",   "channel", "pixel",  "band"};
    for (int i = 0; i < COUNT_OF(stems); i++)
        if (strcasestr(name, stems[i])) return true;
    return listed("wl|wn|mz|hz|ev|kev", name);
}

static planted_status check_axis(const char *path, const Numbers *numbers, int64_t column,
                                 bool *kept) {
    const planted_matrix *m = &numbers->matrix;
    if (!is_axis(m, column)) return PLANTED_OK;
    const double first = planted_matrix_at(m, 0, column),
                 last = planted_matrix_at(m, m->rows - 1, column);
    const bool counts_rows = last - first == (double)(m->rows - 1) && (first == 0 || first == 1);
    if (kept[column] &&
        (numbers->names ? names_a_spectral_axis(numbers->names[column]) : !counts_rows))
        return WRONG_DATA(
            "%s runs from %g to %g like an axis, so each column may be a sample; if so "
            "give --transpose, and if each row is, --ignore %" PRId64,
            column_words(numbers, column), first, last, column + 1);
    if (kept[column] || !counts_rows)
        warn_of_column(path, numbers, column,
                       "it runs like an axis. Each row is taken as a sample; if each column is, "
                       "give --transpose");
    kept[column] = false;
    return PLANTED_OK;
}

/* As w400 and w410.5 are, or 400 and 410. */
static bool are_in_series(const char *a, const char *b) {
    static const char numeral[] = "0123456789.,+-";
    for (bool is_numbered = false;; a++, b++) {
        is_numbered |= strspn(a, numeral) > 0;
        a += strspn(a, numeral);
        b += strspn(b, numeral);
        if (*a != *b) return false;
        if (!*a) return is_numbered;
    }
}

/* Class labels are a few small whole numbers. The channels beside them have fractions, or are the
 * far larger pixels of a square image. */
static bool holds_classes(const planted_matrix *m, int64_t column, int64_t channels) {
    enum { CLASS_MAX = 64, PIXEL_MIN = 127, ROWS_SEEN = 200 };
    bool varies = false;
    for (int64_t i = 0; i < m->rows; i++) {
        const double cell = planted_matrix_at(m, i, column);
        if (cell != floor(cell) || fabs(cell) > CLASS_MAX) return false;
        varies |= cell != planted_matrix_at(m, 0, column);
    }
    int64_t fractional = 0, bright = 0;
    for (int64_t j = 0; varies && j < m->columns; j++) {
        bool has_fraction = false, is_bright = false;
        for (int64_t i = 0; i < m->rows && i < ROWS_SEEN; i++) {
            const double cell = planted_matrix_at(m, i, j);
            has_fraction |= cell > floor(cell);
            is_bright |= cell > PIXEL_MIN;
        }
        fractional += has_fraction;
        bright += is_bright;
    }
    const int64_t side = llround(sqrt((double)channels));
    return 2 * fractional > channels || (side * side == channels && 2 * bright > channels);
}

/* The name of the middle column, if nearly all the names are in a series with it. */
static const char *series_of(const Numbers *numbers) {
    const int64_t n = numbers->matrix.columns;
    int64_t others = 0;
    for (int64_t j = 0; numbers->names && j < n; j++)
        others += !are_in_series(numbers->names[j], numbers->names[n / 2]);
    return numbers->names && others * COLUMNS_PER_STRANGER <= n ? numbers->names[n / 2] : NULL;
}

static const char *why_strange(const Numbers *numbers, const char *series, int64_t column,
                               int64_t channels) {
    const char *name = numbers->names ? numbers->names[column] : "";
    if (series && !are_in_series(name, series))
        return formatted("its name is not in the series of '%.40s', so it seems to be no channel",
                         series);
    if (listed("id|label|class|target|response|outcome|group|subject|trial|condition", name))
        return "its name is that of a label, not of a channel";
    return holds_classes(&numbers->matrix, column, channels)
               ? "it holds a few whole numbers, like class labels, and the others do not"
               : NULL;
}

planted_status set_aside_strangers(const char *path, const Numbers *numbers, bool *kept) {
    const int64_t n = numbers->matrix.columns;
    int64_t count = 0;
    for (int64_t j = 0; j < n; j++)
        count += kept[j];
    /* A square matrix may be symmetric, and must then stay whole. */
    if (count < 3 || (count == numbers->matrix.rows && !numbers->names)) return PLANTED_OK;
    const bool is_wide = count > CHANNELS_MIN;
    for (int64_t j = 0; j < 2; j++) /* the first may be pandas' row numbers */
        if (j == 0 ? kept[0] || (numbers->names && !*numbers->names[0]) : !kept[0] && kept[1])
            TRY(check_axis(path, numbers, j, kept));
    const char *series = series_of(numbers);
    for (int64_t step = 1; is_wide && step >= -1; step -= 2)
        for (int64_t j = step > 0 ? 0 : n - 1, seen = 0; seen <= n / COLUMNS_PER_STRANGER;
             j += step, seen++) {
            if (!kept[j]) continue;
            const char *reason = why_strange(numbers, series, j, count - 1);
            if (!reason) break;
            warn_of_column(path, numbers, j, formatted("%s. --columns can keep it", reason));
            kept[j] = false;
        }
    return PLANTED_OK;
}
