#include "tables/header.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static bool is_name(const Sheet *sheet, const char *text) {
    const Word *known = sheet_known_word(sheet, text);
    if (known && known->may_be_missing) return false;
    return cell_read(text).kind == CELL_WORD && !cell_may_be_missing(text) && !cell_is_limit(text);
}

bool looks_like_names(const Sheet *sheet, const Record *record) {
    const int64_t blank = record->fields[0][0] == 0;
    bool counts_up = record->count - blank > 2;
    for (int64_t i = blank; i < record->count; i++) {
        const char *field = record->fields[i];
        if (is_name(sheet, field)) return true;
        counts_up &= cell_read(field).value == (double)(i - blank) &&
                     strspn(field, "0123456789") == strlen(field);
    }
    return counts_up;
}

/* Three numbers are in order by chance one time in three, and eight once in 20,000. */
enum { AXIS_LENGTH_MIN = 3, AXIS_LENGTH_SURE = 8 };

/* Rounding to whole numbers can make one step of an axis twice the last. */
static const double step_ratio_max = 2;

typedef struct {
    int64_t count;
    double last, step;
    bool is_disordered, is_rough;
} Trend;

static void follow(Trend *trend, double value) {
    if (isnan(value)) return;
    const double step = value - trend->last, ratio = step / trend->step;
    if (trend->count > 1) {
        trend->is_disordered |= !(ratio > 0);
        trend->is_rough |= !(ratio <= step_ratio_max && ratio * step_ratio_max >= 1);
    }
    trend->count++;
    trend->last = value;
    trend->step = step;
}

static bool is_ordered(Trend trend) {
    return trend.count >= AXIS_LENGTH_MIN && !trend.is_disordered;
}

static bool is_smooth(Trend trend) {
    return trend.count >= AXIS_LENGTH_SURE && !trend.is_rough;
}

static Trend trend_of_texts(const char *const *texts, int64_t count) {
    Trend trend = {0};
    for (int64_t i = 0; i < count && !trend.is_disordered; i++)
        follow(&trend, cell_read(texts[i]).value);
    return trend;
}

static Trend trend_of(planted_matrix row) {
    Trend trend = {0};
    for (int64_t j = 0; j < row.columns && !trend.is_disordered; j++)
        follow(&trend, planted_matrix_at(&row, 0, j));
    return trend;
}

bool may_be_axis(const Record *record) {
    return is_ordered(trend_of_texts((const char *const *)record->fields, record->count));
}

bool is_smooth_axis(planted_matrix row) {
    return is_smooth(trend_of(row));
}

/* The rows that a first row is compared with. Fewer than the least say too little. */
enum { COMPARED_ROWS_MIN = 7, COMPARED_ROWS = 200 };

/* Whether the first cell is further from the column's others than they are from each other. */
static bool stands_out(const Sheet *sheet, int64_t column, int64_t rows) {
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 1; i < rows; i++) {
        if (sheet_cell(sheet, i, column) == sheet_cell(sheet, 0, column)) continue; /* a repeat */
        low = fmin(low, sheet_cell(sheet, i, column));
        high = fmax(high, sheet_cell(sheet, i, column));
    }
    const double first = sheet_cell(sheet, 0, column);
    return low <= high && (first > 2 * high - low || first < 2 * low - high);
}

bool first_row_is_axis(const Sheet *sheet) {
    const int64_t rows = least_of(sheet->rows, 1 + COMPARED_ROWS), n = sheet->columns;
    const Trend first = trend_of(planted_matrix_f64(sheet->cells, 1, n));
    if (rows <= COMPARED_ROWS_MIN || !is_ordered(first)) return false;
    bool is_alone = is_smooth(first);
    for (int64_t i = 1; i < rows && is_alone; i++) {
        const double *row = sheet->cells + i * n;
        const Trend other = trend_of(planted_matrix_f64(row + 1, 1, n - 1));
        is_alone = other.is_rough || other.count < AXIS_LENGTH_MIN || other.last == first.last;
    }
    int64_t outstanding = 0;
    for (int64_t j = 0; j < n && !is_alone; j++)
        outstanding += stands_out(sheet, j, rows);
    /* An axis may pass through the data's range, as times do around zero. */
    return is_alone || 4 * outstanding > 3 * first.count;
}

/* As s1 and s10, or two dates, are. */
static bool differ_only_in_digits(const char *a, const char *b) {
    for (;; a++, b++) {
        if (!isdigit((unsigned char)*a) != !isdigit((unsigned char)*b)) return false;
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b) return false;
        if (!*a) return true;
    }
}

static bool resembles_column(const Sheet *sheet, int64_t column) {
    for (int64_t i = 0; i < sheet->rows && i < COMPARED_ROWS; i++) {
        const Word *word = sheet_word(sheet, i, column);
        if (word && differ_only_in_digits(word->text, sheet->names[column])) return true;
    }
    return false;
}

FirstLine judge_first_line(const Sheet *sheet) {
    if (!sheet->names)
        return isnan(sheet->cells[0]) && !sheet_word(sheet, 0, 0) && !first_row_is_axis(sheet)
                   ? FIRST_IN_DOUBT
                   : FIRST_AS_READ;
    int64_t numbers = 0, words = 0, above_numbers = 0, resembling = 0;
    for (int64_t j = 0; j < sheet->columns; j++) {
        numbers += cell_read(sheet->names[j]).kind == CELL_NUMBER;
        if (!is_name(sheet, sheet->names[j])) continue;
        words++;
        if (column_is_numeric(sheet, j))
            above_numbers++;
        else
            resembling += resembles_column(sheet, j);
    }
    if (numbers == 0 || words == 0) return FIRST_AS_READ;
    const Trend names = trend_of_texts(sheet->names, sheet->columns),
                row = trend_of(planted_matrix_f64(sheet->cells, 1, sheet->columns));
    /* A word among many numbers in no order may just be a bad cell. */
    if (above_numbers > 0)
        return numbers > 2 * words && names.is_disordered ? FIRST_IN_DOUBT : FIRST_AS_READ;
    if (resembling > 0) return FIRST_IS_DATA;
    const bool is_axis = is_ordered(names) && names.count >= AXIS_LENGTH_SURE &&
                         (row.is_disordered || (is_smooth(names) && row.is_rough));
    return is_axis ? FIRST_AS_READ : FIRST_IN_DOUBT;
}

static bool names_a_label(const char *name) {
    const size_t length = strlen(name);
    return listed("no|nr|index|name|sample|subject|date|time|year", name) ||
           (length >= 2 && strcasecmp(name + length - 2, "id") == 0);
}

planted_status check_row_names(const Sheet *sheet, bool are_quoted) {
    if (!column_labels_rows(sheet, 0) ||
        (!are_quoted && names_a_label(sheet->names[1]) && !column_labels_rows(sheet, 1)))
        return WRONG_DATA(
            "its rows have %" PRId64 " fields, but the header has %" PRId64
            " names, and the first field is no row name; add the name that is missing",
            sheet->columns, sheet->columns - 1);
    if (!are_quoted)
        warn("%s: its rows have one more field than the header, so the first is taken as a row "
             "name, as R writes it; if the extra field is the last, give it a name",
             sheet->path);
    return PLANTED_OK;
}
