#include "tables/csv.h"

#include "tables/decimal.h"
#include "tables/header.h"
#include "tables/layout.h"
#include "tables/margins.h"

#include <math.h>

#define NOT_UTF8 \
    "is not UTF-8 text; save the file as UTF-8 CSV, or name its encoding with --encoding"

typedef struct {
    int64_t position;
    char mark;
} Doubt; /* a cell like 1,234, met before the file showed its decimal mark */

typedef struct {
    Sheet *sheet;
    CsvOptions options;
    Layout layout;
    int64_t cells_allowed;
    Doubt *doubts;
    int64_t doubt_count, last_filled_row, last_line, comments;
    RowForm *forms;
    /* The first record, if it is or may be the header. It has a field for each column. */
    const char **first;
    int64_t first_line;
    bool names_are_shifted, first_row_is_quoted;
} Builder;

static planted_status not_utf8(int64_t line, int64_t column) {
    return WRONG_DATA("line %" PRId64 ", column %" PRId64 " " NOT_UTF8, line, column + 1);
}

/* The header's fields, less the mark that numpy.savetxt puts before them. */
static Record without_comment_mark(const Builder *b, Record record) {
    char **first = record.fields;
    if (strncmp(*first, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) /* of a joined file */
        *first += strlen(BYTE_ORDER_MARK);
    if (same(*first, "#") && b->layout.separator == ' ' && record.count > 1)
        record = (Record){first + 1, record.count - 1, record.filled - 1, record.line, false};
    else if (strncmp(*first, "# ", 2) == 0)
        *first += 1 + strspn(*first + 1, " ");
    return record;
}

static planted_status read_first(Builder *b, const Record *given, bool *is_header) {
    Sheet *sheet = b->sheet;
    const HeaderRule rule = b->options.header;
    const Record record = rule == HEADER_ABSENT ? *given : without_comment_mark(b, *given);
    *is_header =
        rule == HEADER_IF_EVIDENT ? looks_like_names(sheet, &record) : rule == HEADER_PRESENT;
    /* R leaves the row names' column without a name. Rows may also just end in a separator. */
    const int64_t unnamed =
        *is_header && record.count + 1 == b->layout.width && !b->layout.ends_empty;
    sheet->columns = record.count + unnamed;
    b->names_are_shifted = unnamed;
    b->first_line = given->line;
    if (!*is_header && (rule == HEADER_ABSENT || !may_be_axis(&record))) return PLANTED_OK;
    b->first = TAKE(const char *, sheet->columns);
    b->first[0] = valid_text("");
    for (int64_t i = 0; i < record.count; i++)
        if (!(b->first[i + unnamed] = valid_text(record.fields[i])))
            return not_utf8(given->line, i);
    if (*is_header) sheet->names = b->first;
    return PLANTED_OK;
}

static bool repeats_first(const Builder *b, const Record *given) {
    const int64_t last = b->sheet->columns - 1, unnamed = b->names_are_shifted;
    if (!b->first || b->sheet->rows == 0 || !same(given->fields[given->count - 1], b->first[last]))
        return false;
    const Record record = without_comment_mark(b, *given);
    for (int64_t i = 0; i < record.count && i + unnamed <= last; i++)
        if (!same(record.fields[i], b->first[i + unnamed])) return false;
    return record.count + unnamed == last + 1;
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
        cell = (word = sheet_known_word(sheet, text)) ? word->cell : cell_read(text);
    if (cell.mark && cell.mark != b->options.decimal && !settle_mark(b, position, &cell))
        cell.kind = CELL_WORD;
    if (cell.kind != CELL_NUMBER && !word && !(word = sheet_learn_word(sheet, text, cell.kind)))
        return not_utf8(record->line, column);
    sheet->cells[position] = word ? word->cell.value : cell.value;
    if (word) sheet->word_counts[column] += !word->may_be_missing;
    return PLANTED_OK;
}

/* Labels and spreadsheet errors also start with #, but stand in a full row beside numbers. */
static bool is_comment(const Builder *b, const Record *record, bool is_ragged) {
    if (b->options.separator || record->fields[0][0] != '#') return false;
    for (int64_t i = 0; !is_ragged && i < record->count; i++)
        if (cell_read(record->fields[i]).kind != CELL_WORD ||
            cell_may_be_missing(record->fields[i]))
            return strncmp(record->fields[0], "# ", 2) == 0 && record->filled == 1;
    return true;
}

static planted_status add_row(Builder *b, const Record *record, RowForm form) {
    Sheet *sheet = b->sheet;
    if ((b->cells_allowed -= sheet->columns) < 0)
        return WRONG_DATA("its header has far more columns than its rows have fields");
    if (sheet->rows == 0) {
        sheet->word_counts = TAKE(int64_t, sheet->columns);
        b->first_row_is_quoted = record->starts_quoted;
    }
    sheet->cells = grown(sheet->cells, sheet->rows, (size_t)sheet->columns * sizeof(double));
    sheet->lines = grown(sheet->lines, sheet->rows, sizeof(int64_t));
    b->forms = grown(b->forms, sheet->rows, sizeof form);
    sheet->lines[sheet->rows] = record->line;
    b->forms[sheet->rows] = form;
    const int64_t count =
        form.repeats_header && sheet->names ? 0 : least_of(record->count, sheet->columns);
    for (int64_t column = 0; column < count; column++)
        TRY(read_cell(b, record, column));
    for (int64_t column = count; column < sheet->columns; column++)
        sheet->cells[sheet->rows * sheet->columns + column] = NAN;
    sheet->rows++;
    if (record->filled > 0) b->last_filled_row = sheet->rows;
    return PLANTED_OK;
}

static planted_status read_record(void *context, const Record *given) {
    Builder *b = context;
    Sheet *sheet = b->sheet;
    if (given->line < b->layout.first_line) return PLANTED_OK;
    Record record = *given;
    record.line += b->layout.start_line;
    RowForm form = {.follows_gap = record.line > b->last_line + 1 && sheet->rows > 0};
    if (record.filled > 0) b->last_line = record.line;
    bool is_header = false;
    if (sheet->columns == 0) TRY(read_first(b, &record, &is_header));
    if (is_header ||
        (record.filled == 0 && !(b->options.keep_empty_rows && record.count >= sheet->columns)))
        return PLANTED_OK;
    int64_t count = record.count, needed = sheet->columns;
    while (count > sheet->columns && !*record.fields[count - 1])
        count--;
    while (sheet->names && needed > count && !*sheet->names[needed - 1])
        needed--;
    const bool is_remark = is_comment(b, &record, count != needed);
    form.repeats_header = repeats_first(b, &record);
    if (is_remark && !form.repeats_header) {
        b->comments++;
        return PLANTED_OK;
    }
    form.odd_fields = count == needed || form.repeats_header ? 0 : (int32_t)count;
    return add_row(b, &record, form);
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

/* Words are missing from the start. Numbers are blanked once the decimal mark is settled. */
static void apply_marks(const Builder *b, CellKind kind) {
    Sheet *sheet = b->sheet;
    for (char *rest = b->options.missing ? formatted("%s", b->options.missing) : NULL; rest;) {
        char *field = strsep(&rest, ",");
        const char *mark = valid_text(cell_trim(field, strlen(field)));
        const Cell cell = mark ? cell_read(mark) : (Cell){.kind = CELL_MISSING};
        if (cell.kind != kind) continue;
        if (kind == CELL_WORD) sheet_learn_word(sheet, mark, CELL_MISSING);
        for (int64_t i = 0; kind == CELL_NUMBER && i < sheet->rows * sheet->columns; i++)
            if (sheet->cells[i] == cell.value) sheet->cells[i] = NAN;
    }
}

static planted_status read_rows(Text text, Builder *b) {
    b->cells_allowed = 2 * (int64_t)text.size + 1000000;
    apply_marks(b, CELL_WORD);
    TRY(records_read((Text){text.data + b->layout.start, text.size - b->layout.start},
                     b->layout.separator, read_record, b));
    b->sheet->rows = b->last_filled_row;
    if (b->sheet->rows == 0) return WRONG_DATA("it has no rows of data");
    return settle_doubts(b);
}

static void builder_release(Builder *b) {
    free(b->doubts);
    free(b->forms);
    sheet_end(b->sheet);
}

static planted_status tidy(const Builder *b) {
    Sheet *sheet = b->sheet;
    const bool is_first_row_header = !sheet->names && b->first && first_row_is_axis(sheet);
    if (is_first_row_header) {
        sheet->names = b->first;
        b->forms[0].repeats_header = true;
        warn("%s: line %" PRId64
             " rises or falls like an axis, so it is taken as the header; if it "
             "is data, give --header no",
             sheet->path, b->first_line);
    }
    if (b->layout.start_line > 0 || b->layout.first_line > 1)
        warn("%s: the table starts on line %" PRId64 ", and what is above it is skipped",
             sheet->path, b->first_line);
    if (b->comments)
        warn("%s: skipped %" PRId64 " comment line%s", sheet->path, b->comments,
             b->comments == 1 ? "" : "s");
    TRY(trim_margins(sheet, b->forms, b->options.separator != 0, b->options.keep_empty_rows));
    if (sheet->rows == 0) return WRONG_DATA("it has no rows of data");
    apply_marks(b, CELL_NUMBER);
    return b->names_are_shifted ? check_row_names(sheet, b->first_row_is_quoted) : PLANTED_OK;
}

static planted_status read_text(Text text, Builder *b) {
    const CsvOptions options = b->options;
    Sheet *sheet = b->sheet;
    if (memchr(text.data, 0, text.size)) return WRONG_DATA("it " NOT_UTF8);
    if (strncmp(text.data, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text = (Text){text.data + strlen(BYTE_ORDER_MARK), text.size - strlen(BYTE_ORDER_MARK)};
    b->layout =
        options.separator ? (Layout){options.separator, .first_line = 1} : find_layout(text);
    TRY(read_rows(text, b));
    const FirstLine first =
        options.header == HEADER_IF_EVIDENT ? judge_first_line(sheet) : FIRST_AS_READ;
    if (first == FIRST_IN_DOUBT) sheet->doubtful_line = b->first_line;
    if (first == FIRST_IS_DATA) {
        builder_release(b);
        sheet_begin(sheet, sheet->path);
        *b = (Builder){sheet, options, .layout = b->layout};
        b->options.header = HEADER_ABSENT;
        TRY(read_rows(text, b));
    }
    return tidy(b);
}

planted_status csv_read(const char *path, CsvOptions options, Sheet *sheet) {
    sheet_begin(sheet, path);
    Builder builder = {sheet, .options = options};
    Text text;
    planted_status status = text_load(path, options.encoding, &text);
    if (status == PLANTED_OK) status = read_text(text, &builder);
    if (text.data) release(text.data);
    builder_release(&builder);
    return status;
}
