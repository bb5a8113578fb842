#include "tables/sheet.h"

#include "tables/decimal.h"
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
    json_t *spellings; /* the number of each word */
    int64_t cells_allowed;
    Doubt *doubts;
    int64_t doubt_count, last_filled_row;
} Builder;

static const uint64_t quiet_nan = UINT64_C(0x7FF8) << 48;

const Word *sheet_word(const Sheet *sheet, int64_t row, int64_t column) {
    uint64_t bits = 0;
    memcpy(&bits, &sheet->cells[row * sheet->columns + column], sizeof bits);
    const uint64_t number = bits - quiet_nan - 1;
    return number < (uint64_t)sheet->word_count && sheet->words[number].cell.kind == CELL_WORD
               ? &sheet->words[number]
               : NULL;
}

static planted_status keep_text(const char *text, const Record *record, int64_t column,
                                const char **kept) {
    json_t *valid = json_string(text);
    if (!valid)
        return WRONG_DATA("line %" PRId64 ", column %" PRId64 " " NOT_UTF8, record->line,
                          column + 1);
    json_decref(valid);
    *kept = memcpy(TAKE(char, (int64_t)strlen(text) + SLACK), text, strlen(text) + 1);
    return PLANTED_OK;
}

static const Word *known_word(const Builder *b, const char *text) {
    const json_t *number = json_object_get(b->spellings, text);
    return number ? &b->sheet->words[json_integer_value(number)] : NULL;
}

static planted_status learn_word(Builder *b, const Record *record, int64_t column, CellKind kind,
                                 const Word **learnt) {
    Sheet *sheet = b->sheet;
    const char *text = record->fields[column];
    if ((*learnt = known_word(b, text))) return PLANTED_OK;
    Word word = {.cell.kind = kind,
                 .may_be_missing = kind == CELL_MISSING || cell_may_be_missing(text)};
    const uint64_t bits = quiet_nan + 1 + (uint64_t)sheet->word_count;
    memcpy(&word.cell.value, &bits, sizeof bits);
    TRY(keep_text(text, record, column, &word.text));
    if (json_object_set_new_nocheck(b->spellings, text, json_integer(sheet->word_count)) != 0)
        must(NULL);
    sheet->words = grown(sheet->words, sheet->word_count, sizeof word);
    sheet->words[sheet->word_count] = word;
    *learnt = &sheet->words[sheet->word_count++];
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
        TRY(keep_text(name, record, i, &sheet->names[i + unnamed]));
    }
    return PLANTED_OK;
}

/* Brings a number into line with the file's decimal mark. False if it cannot be. */
static bool settle_mark(Builder *b, int64_t position, Cell *cell) {
    if (!b->options.decimal && !cell->ambiguous) b->options.decimal = cell->mark;
    if (!b->options.decimal) {
        b->doubts = grown(b->doubts, b->doubt_count, sizeof *b->doubts);
        b->doubts[b->doubt_count++] = (Doubt){position, cell->mark};
    } else if (cell->mark != b->options.decimal) {
        cell->value = round(1e5 * cell->value) / 100;
        return cell->ambiguous;
    }
    return true;
}

static planted_status read_cell(Builder *b, const Record *record, int64_t column) {
    Sheet *sheet = b->sheet;
    const int64_t position = sheet->rows * sheet->columns + column;
    const char *text = record->fields[column];
    const Word *word = NULL;
    Cell cell;
    if (!decimal_read(text, &cell))
        cell = (word = known_word(b, text)) ? word->cell : cell_read(text);
    if (cell.mark && cell.mark != b->options.decimal && !settle_mark(b, position, &cell))
        cell.kind = CELL_WORD;
    if (cell.kind != CELL_NUMBER && !word) TRY(learn_word(b, record, column, cell.kind, &word));
    sheet->cells[position] = word ? word->cell.value : cell.value;
    if (word) sheet->word_counts[column] += !word->may_be_missing;
    return PLANTED_OK;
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
    if ((b->cells_allowed -= sheet->columns) < 0)
        return WRONG_DATA("its header has far more columns than its rows have fields");
    if (sheet->rows == 0) sheet->word_counts = TAKE(int64_t, sheet->columns);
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
    b->layout =
        b->options.separator ? (Layout){b->options.separator, .first_line = 1} : find_layout(text);
    b->cells_allowed = 2 * (int64_t)text.size + 1000000;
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
