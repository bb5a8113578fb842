#include "tables/sheet.h"

#include "tables/cell.h"
#include "tables/layout.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#define NOT_UTF8 \
    "is not UTF-8 text; save the file as UTF-8 CSV, or name its encoding with --encoding"

typedef struct {
    int64_t position;
    char mark;
} Doubt; /* a cell like 1,234, met before the file showed its decimal mark */

typedef struct {
    Sheet *sheet;
    SheetOptions options;
    Layout layout;
    json_t *spellings; /* each distinct word, stored once */
    Doubt *doubts;
    int64_t doubt_count, last_filled_row;
} Builder;

static planted_status intern(Builder *b, const char *word, const Record *record, int64_t column,
                             const char **stored) {
    json_t *known = json_object_get(b->spellings, word);
    if (!known) {
        known = json_integer((json_int_t)(intptr_t)formatted("%s", word));
        if (json_object_set_new(b->spellings, word, known) != 0)
            return WRONG_DATA("line %" PRId64 ", column %" PRId64 " " NOT_UTF8, record->line,
                              column + 1);
    }
    *stored =
        (const char *)(intptr_t)json_integer_value(known); // NOLINT(performance-no-int-to-ptr)
    return PLANTED_OK;
}

/* Names, or the 0, 1, 2, ... that pandas writes in their place. */
static bool looks_like_header(const Record *record) {
    int64_t words = 0, blank = record->fields[0][0] == 0;
    bool counts_up = record->count - blank > 2;
    for (int64_t i = blank; i < record->count; i++) {
        Cell cell = cell_read(record->fields[i]);
        words += cell.kind == CELL_WORD && !cell_may_be_missing(record->fields[i]);
        counts_up &= cell.value == (double)(i - blank) &&
                     strspn(record->fields[i], "0123456789") == strlen(record->fields[i]);
    }
    return words > 0 || counts_up;
}

static planted_status read_header(Builder *b, const Record *record) {
    Sheet *sheet = b->sheet;
    bool commented =
        record->fields[0][0] == '#' && record->fields[0][1] <= ' '; /* by numpy.savetxt */
    int64_t skipped = commented && b->layout.separator == ' ';
    int64_t count = record->count - skipped;
    /* R leaves the row names' column without a name. Rows may also just end in a separator. */
    int64_t unnamed = count + 1 == b->layout.width && !b->layout.ends_empty;
    sheet->columns = count + unnamed;
    sheet->names = TAKE(const char *, sheet->columns);
    sheet->names[0] = "";
    for (int64_t i = 0; i < count; i++) {
        const char *name = record->fields[i + skipped];
        if (i == 0 && commented && !skipped && name[1]) name += 2;
        TRY(intern(b, name, record, i, &sheet->names[i + unnamed]));
    }
    return PLANTED_OK;
}

static planted_status read_cell(Builder *b, const Record *record, int64_t column) {
    Sheet *sheet = b->sheet;
    const int64_t position = sheet->rows * sheet->columns + column;
    Cell cell = cell_read(record->fields[column]);
    if (cell.mark && !b->options.decimal && !cell.ambiguous) b->options.decimal = cell.mark;
    if (cell.mark && !b->options.decimal) {
        b->doubts = grown(b->doubts, b->doubt_count, sizeof *b->doubts);
        b->doubts[b->doubt_count++] = (Doubt){position, cell.mark};
    } else if (cell.mark && cell.mark != b->options.decimal) {
        if (cell.ambiguous)
            cell.value = round(1e5 * cell.value) / 100;
        else
            cell = (Cell){.kind = CELL_WORD, .value = NAN};
    }
    sheet->cells[position] = cell.value;
    if (cell.kind != CELL_WORD) return PLANTED_OK;
    sheet->words = grown(sheet->words, sheet->word_count, sizeof *sheet->words);
    Word *word = &sheet->words[sheet->word_count++];
    *word = (Word){sheet->rows, column, ""};
    return intern(b, record->fields[column], record, column, &word->text);
}

static planted_status read_record(void *context, const Record *record) {
    Builder *b = context;
    Sheet *sheet = b->sheet;
    if (record->line < b->layout.first_line) return PLANTED_OK;
    if (sheet->columns == 0) {
        sheet->columns = record->count;
        if (b->options.header == HEADER_IF_WORDS ? looks_like_header(record)
                                                 : b->options.header == HEADER_PRESENT)
            return read_header(b, record);
    }
    if (record->filled == 0 && !(b->options.keep_empty_rows && record->count >= sheet->columns))
        return PLANTED_OK;
    int64_t count = record->count, needed = sheet->columns;
    while (count > sheet->columns && !*record->fields[count - 1])
        count--;
    while (sheet->names && needed > count && !*sheet->names[needed - 1])
        needed--;
    if (count != needed)
        return WRONG_DATA("line %" PRId64 " has %" PRId64 " field%s, but the %s has %" PRId64,
                          record->line, count, count == 1 ? "" : "s",
                          sheet->names ? "header" : "first row", sheet->columns);
    sheet->cells = grown(sheet->cells, sheet->rows, (size_t)sheet->columns * sizeof(double));
    sheet->lines = grown(sheet->lines, sheet->rows, sizeof(int64_t));
    sheet->lines[sheet->rows] = record->line;
    for (int64_t column = 0; column < count; column++)
        TRY(read_cell(b, record, column));
    for (int64_t column = count; column < sheet->columns; column++)
        sheet->cells[sheet->rows * sheet->columns + column] = NAN;
    sheet->rows++;
    if (record->filled > 0) b->last_filled_row = sheet->rows;
    return PLANTED_OK;
}

/* If no number settled it, a point is a decimal mark, and so is a comma between semicolons. */
static planted_status settle_doubts(const Builder *b) {
    const Sheet *sheet = b->sheet;
    for (const Doubt *doubt = b->doubts; doubt && doubt < b->doubts + b->doubt_count; doubt++) {
        double *cell = &sheet->cells[doubt->position];
        bool is_usual = doubt->mark == b->doubts[0].mark &&
                        (doubt->mark == ',') == (b->layout.separator == ';');
        if (!b->options.decimal && !is_usual)
            return WRONG_DATA(
                "line %" PRId64 ", column %" PRId64
                " may mean %.3f or %.0f; say which with --decimal point or --decimal comma",
                sheet->lines[doubt->position / sheet->columns],
                doubt->position % sheet->columns + 1, *cell, 1000 * *cell);
        if (b->options.decimal && b->options.decimal != doubt->mark)
            *cell = round(1e5 * *cell) / 100;
    }
    return PLANTED_OK;
}

static planted_status read_text(Text text, Builder *b) {
    if (memchr(text.data, 0, text.size)) return WRONG_DATA("it " NOT_UTF8);
    if (text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0)
        text = (Text){text.data + 3, text.size - 3};
    b->layout = find_layout(text);
    TRY(records_read(text, b->layout.separator, read_record, b));
    b->sheet->rows = b->last_filled_row;
    if (b->sheet->rows == 0) return WRONG_DATA("it has no rows of data");
    return settle_doubts(b);
}

planted_status sheet_read(const char *path, SheetOptions options, Sheet *sheet) {
    *sheet = (Sheet){0};
    Builder builder = {sheet, options, .spellings = must(json_object())};
    Text text;
    planted_status status = text_load(path, options.encoding, &text);
    if (status == PLANTED_OK) status = read_text(text, &builder);
    if (text.data) release(text.data);
    free(builder.doubts);
    json_decref(builder.spellings);
    if (sheet->cells) keep(KEPT_MEMORY, sheet->cells);
    if (sheet->lines) keep(KEPT_MEMORY, sheet->lines);
    if (sheet->words) keep(KEPT_MEMORY, sheet->words);
    return status;
}
