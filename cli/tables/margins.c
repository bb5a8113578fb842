#include "tables/margins.h"

#include "tables/header.h"

#include <math.h>
#include <strings.h>

/* Loggers put up to three rows under the names: the units, the sensor and the processing. */
enum { UNIT_ROWS_MAX = 3, WARNINGS_MAX = 4 };

typedef struct {
    Sheet *sheet;
    const RowForm *forms;
    bool *numeric, *dropped;
    bool keeps_empty;
    int64_t numeric_count, warnings;
} Trimming;

typedef struct {
    int64_t numbers;   /* in numeric columns, limits included */
    int64_t strays;    /* words in numeric columns */
    int64_t dashes;    /* words that may mean "missing" */
    const char *label; /* the first filled cell, if it is a word */
    bool label_is_stray;
} Profile;

static Profile profile_of(const Trimming *t, int64_t row) {
    Profile p = {0};
    bool is_first = true;
    for (int64_t j = 0; j < t->sheet->columns; j++) {
        const Word *word = sheet_word(t->sheet, row, j);
        const bool is_number = word ? word->is_limit : !isnan(sheet_cell(t->sheet, row, j)),
                   is_word = word && !is_number && !word->may_be_missing;
        p.numbers += is_number && t->numeric[j];
        p.strays += is_word && t->numeric[j];
        p.dashes += word && word->may_be_missing;
        if (is_word && is_first) {
            p.label = word->text;
            p.label_is_stray = t->numeric[j];
        }
        is_first &= !is_word && !is_number;
    }
    return p;
}

static void drop(Trimming *t, int64_t first, int64_t end, const char *what) {
    if (first == end) return;
    memset(t->dropped + first, true, (size_t)(end - first));
    if (!what || t->warnings++ >= WARNINGS_MAX) return;
    const int64_t *lines = t->sheet->lines;
    warn("%s: skipped %s as %s", t->sheet->path,
         end - first == 1
             ? sheet_place(t->sheet, first)
             : formatted("lines %" PRId64 " to %" PRId64, lines[first], lines[end - 1]),
         what);
}

static bool holds_units(const Trimming *t, int64_t row) {
    const Profile p = profile_of(t, row);
    /* A unit of 1 reads as a number. */
    return p.strays > 2 * p.numbers || (p.numbers == 0 && p.dashes > 0 && !t->keeps_empty);
}

static bool is_note(const Trimming *t, int64_t row, Profile p) {
    const RowForm form = t->forms[row];
    if (form.odd_fields)
        return p.label && (p.numbers == 0 || form.follows_gap || strpbrk(p.label, " :"));
    return p.numbers == 0 && p.label && (p.label_is_stray || form.follows_gap);
}

static bool starts_with_word(const char *list, const char *label) {
    char word[16] = "";
    const size_t length = strcspn(label, " :.(");
    if (length < sizeof word) memcpy(word, label, length);
    return listed(list, word);
}

/* A summary's label stands once in its column. A level that is called "total" does not. */
static bool is_unique(const Trimming *t, int64_t first, int64_t row, const char *label) {
    int64_t column = 0;
    while (!sheet_word(t->sheet, row, column) || sheet_word(t->sheet, row, column)->text != label)
        column++;
    for (int64_t i = first; i < row; i++)
        if (sheet_word(t->sheet, i, column) == sheet_word(t->sheet, row, column)) return false;
    return true;
}

/* A total is worked out before its terms are rounded, so it may miss their sum by this share of
 * their sizes. A row of data comes so close in two columns about once in 10^5. */
static const double total_tolerance = 1e-3;

/* Whether the row is the sum of those above it, whatever its label. */
static bool adds_up(const Trimming *t, int64_t first, int64_t row) {
    enum { ROWS_MIN = 4, COLUMNS_MIN = 2, COLUMNS_ENOUGH = 8 };
    int agreeing = 0;
    for (int64_t j = 0; j < t->sheet->columns && agreeing < COLUMNS_ENOUGH; j++) {
        const double total = sheet_cell(t->sheet, row, j);
        double sum = 0, squares = 0;
        int64_t terms = 0;
        for (int64_t i = first; i < row && !isnan(total); i++) {
            const double cell = sheet_cell(t->sheet, i, j);
            if (!(fabs(cell) > 0)) continue;
            sum += cell;
            squares += cell * cell;
            terms++;
        }
        if (terms < ROWS_MIN || total == 0) continue;
        if (!(fabs(total - sum) <= total_tolerance * fmax(fabs(sum), sqrt(squares)))) return false;
        agreeing++;
    }
    return agreeing >= COLUMNS_MIN;
}

/* The first row of the totals and notes that end a run of rows. */
static int64_t footer_start(const Trimming *t, int64_t first, int64_t end) {
    int64_t start = end;
    bool has_summary = false;
    for (int64_t row = end - 1; row > first; row--) {
        const Profile p = profile_of(t, row);
        /* The second list could also be names, so those count only beside the first. */
        const bool is_sure =
                       p.label && starts_with_word("total|totals|grand|subtotal|sum|mean|average|"
                                                   "avg|median|std|stdev|stddev|count",
                                                   p.label),
                   is_likely = p.label && starts_with_word("min|max|minimum|maximum|sd|se|sem|st|"
                                                           "standard|var|variance|n|all",
                                                           p.label);
        const bool is_summary = ((is_sure || (is_likely && (has_summary || p.label_is_stray))) &&
                                 is_unique(t, first, row, p.label)) ||
                                (p.numbers > 0 && !is_likely && adds_up(t, first, row));
        has_summary |= is_summary;
        if (is_summary || is_note(t, row, p))
            start = row;
        else if (p.numbers > 0 && !is_likely)
            break;
    }
    return start;
}

/* A block runs from one header to the next. */
static void trim_block(Trimming *t, int64_t first, int64_t end) {
    int64_t data = first;
    while (t->sheet->names && data + 1 < end && data < first + UNIT_ROWS_MAX &&
           holds_units(t, data))
        data++;
    drop(t, first, data, "a row of units");
    Sheet rest = *t->sheet;
    rest.cells += data * rest.columns;
    rest.rows = end - data;
    if (rest.names && rest.rows > 0 && first_row_is_axis(&rest) &&
        is_smooth_axis(planted_matrix_f64(rest.cells, 1, rest.columns))) {
        drop(t, data, data + 1, "a second header, since it rises or falls like an axis");
        data++;
    }
    drop(t, footer_start(t, data, end), end, "totals or notes");
}

#define ONE_TABLE "; keep one table in each file"

static planted_status refuse_rest(const Trimming *t) {
    const Sheet *sheet = t->sheet;
    bool has_strays = false;
    for (int64_t j = 0; j < sheet->columns; j++)
        has_strays |= t->numeric[j] && sheet->word_counts[j] > 0;
    for (int64_t i = 0; i < sheet->rows; i++) {
        const RowForm form = t->forms[i];
        if (t->dropped[i] || !(form.odd_fields || has_strays)) continue;
        const Profile p = profile_of(t, i);
        const bool is_heading =
            p.numbers == 0 && p.label && i + 1 < sheet->rows &&
            (form.follows_gap ||
             (p.strays > 1 && p.strays == t->numeric_count && 3 * p.strays > 2 * sheet->columns));
        if (is_heading)
            return WRONG_DATA(
                "%s, which starts with '%.40s', seems to begin a second table" ONE_TABLE,
                sheet_place(sheet, i), p.label);
        if (form.odd_fields)
            return WRONG_DATA("%s has %d field%s, but the %s has %" PRId64, sheet_place(sheet, i),
                              form.odd_fields, form.odd_fields == 1 ? "" : "s",
                              sheet->names ? "header" : "first row", sheet->columns);
    }
    return PLANTED_OK;
}

planted_status trim_margins(Sheet *sheet, const RowForm *forms, bool is_data, bool keeps_empty) {
    Trimming t = {sheet, forms, TAKE(bool, sheet->columns), TAKE(bool, sheet->rows),
                  .keeps_empty = keeps_empty};
    for (int64_t j = 0; j < sheet->columns && !is_data; j++)
        t.numeric_count += t.numeric[j] = column_is_numeric(sheet, j) && !column_is_void(sheet, j);
    for (int64_t first = 0, end = 0; !is_data && first < sheet->rows; first = ++end) {
        while (end < sheet->rows && !(forms[end].repeats_header && sheet->names))
            end++;
        trim_block(&t, first, end);
        if (end < sheet->rows)
            drop(&t, end, end + 1,
                 end ? "a repeat of the header; the second table below it is joined to the first"
                     : NULL);
    }
    TRY(refuse_rest(&t));
    sheet_drop_rows(sheet, t.dropped);
    return PLANTED_OK;
}
