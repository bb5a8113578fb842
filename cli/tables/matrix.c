#include "tables/matrix.h"

#include "tables/strangers.h"
#include "tables/text.h"

#include <math.h>
#include <stdio.h>

static planted_status refuse_cell(const Sheet *sheet, int64_t row, int64_t column) {
    const Word *word = sheet_word(sheet, row, column);
    const char *place = formatted("%s, column %" PRId64, sheet_place(sheet, row), column + 1);
    if (word && word->is_limit)
        return WRONG_DATA("%s holds the detection limit '%.40s'; write a number for it, or name it "
                          "in --missing",
                          place, word->text);
    if (word && !word->may_be_missing)
        return WRONG_DATA("%s holds '%.40s', which is not a number; if it marks a missing value, "
                          "name it in --missing",
                          place, word->text);
    return WRONG_DATA("%s is %s", place,
                      isnan(sheet_cell(sheet, row, column)) ? "missing (empty, NA or NaN)"
                                                            : "infinite");
}

static planted_status check_cells(const Sheet *sheet, const bool *kept, bool may_have_gaps) {
    for (int64_t i = 0; i < sheet->rows; i++)
        for (int64_t j = 0; j < sheet->columns; j++) {
            const double cell = sheet_cell(sheet, i, j);
            if (isfinite(cell) || !kept[j]) continue;
            const Word *word = sheet_word(sheet, i, j);
            if (!may_have_gaps || !(word ? word->may_be_missing : isnan(cell)))
                return refuse_cell(sheet, i, j);
        }
    return PLANTED_OK;
}

/* A channel whose negative numbers are in brackets is half words, and must be refused, not lost. */
static bool holds_text(const Sheet *sheet, int64_t column) {
    enum { WORDS_PER_NUMBER = 9 };
    if (column_is_numeric(sheet, column)) return false;
    int64_t numbers = 0;
    for (int64_t i = 0; i < sheet->rows; i++)
        numbers += !isnan(sheet_cell(sheet, i, column));
    return numbers * WORDS_PER_NUMBER <= sheet->word_counts[column];
}

/* Flags all but the row names, and the columns that separators at the lines' ends leave behind.
 * Among samples, columns of text go too. Returns how many stay. */
static int64_t find_numbers(const Sheet *sheet, const Numbers *whole, MatrixRequest request,
                            bool *kept) {
    int64_t end = sheet->columns, count = 0;
    while (end > 1 && column_is_void(sheet, end - 1))
        end--;
    for (int64_t j = 0; j < end; j++) {
        const bool is_text = holds_text(sheet, j),
                   is_label = (sheet->names && same(sheet->names[j], request.label)) ||
                              (j == 0 && end > 1 && (is_text || column_is_unnamed(sheet, 0)));
        count += kept[j] = !is_label && !(is_text && request.holds_samples && end > 1);
        if (!kept[j] && !is_label && !request.selection.columns && !request.selection.ignore)
            warn_of_column(sheet->path, whole, j, "it holds text");
    }
    return count;
}

static const char *const *row_labels(const Sheet *sheet) {
    enum { DIGITS = 32 };
    const char **labels = TAKE(const char *, sheet->rows);
    char *texts = TAKE(char, sheet->rows *(DIGITS + SLACK));
    for (int64_t i = 0; i < sheet->rows; i++, texts += DIGITS + SLACK) {
        const Word *word = sheet_word(sheet, i, 0);
        snprintf(texts, DIGITS, "%.15g", sheet_cell(sheet, i, 0));
        labels[i] = word ? word->text : texts;
    }
    return labels;
}

/* The first column, if it is an axis or names, becomes the header. */
static planted_status turn(const Sheet *sheet, MatrixRequest request, bool *kept,
                           Numbers *numbers) {
    kept[0] &= !starts_with_axis(numbers);
    TRY(check_cells(sheet, kept, request.may_have_gaps));
    keep_columns(numbers, kept);
    move_axis_first(numbers, 1);
    if (!kept[0]) numbers->names = row_labels(sheet);
    if (numbers->matrix.rows == 0) return WRONG_DATA("no column of numbers is left");
    bool *all = memset(TAKE(bool, sheet->rows), true, (size_t)sheet->rows);
    if (sheet->rows != request.width) TRY(select_columns(numbers, request.selection, all));
    keep_columns(numbers, all);
    return PLANTED_OK;
}

planted_status sheet_matrix(const Sheet *sheet, MatrixRequest request, Numbers *numbers) {
    if (sheet->doubtful_line)
        return WRONG_DATA("line %" PRId64 " may be names or data; say which with --header yes or "
                          "--header no",
                          sheet->doubtful_line);
    *numbers = numbers_of_matrix(planted_matrix_f64(sheet->cells, sheet->rows, sheet->columns),
                                 sheet->names);
    bool *kept = TAKE(bool, sheet->columns);
    const int64_t count = find_numbers(sheet, numbers, request, kept);
    if (request.is_transposed) return turn(sheet, request, kept, numbers);
    if (count != request.width) TRY(select_columns(numbers, request.selection, kept));
    if (count != request.width && request.holds_samples && !request.selection.columns)
        TRY(set_aside_strangers(sheet->path, numbers, kept));
    TRY(check_cells(sheet, kept, request.may_have_gaps));
    keep_columns(numbers, kept);
    return PLANTED_OK;
}
