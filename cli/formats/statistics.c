/* The tables of Stata, SPSS and SAS, through ReadStat. */
#include "formats/readers.h"

#include <math.h>
#include <readstat.h>
#include <stdio.h>
#include <strings.h>

#define READSTAT(name) LOADED(file, name)

typedef struct {
    const InputFile *file;
    Sheet *sheet;
    const char **label_sets; /* the name of each column's, or NULL */
    json_t *labels;          /* for each set, the label of each value */
    int64_t cells;
    planted_status status;
    /* These are called for each cell, which is too often to look them up. */
    __typeof__(readstat_value_is_missing) *is_missing;
    __typeof__(readstat_double_value) *number_of;
} Reading;

static int stop(Reading *reading, planted_status status) {
    reading->status = status;
    return READSTAT_HANDLER_ABORT;
}

static int begin_table(readstat_metadata_t *metadata, void *context) {
    Reading *reading = context;
    Sheet *sheet = reading->sheet;
    /* Each variable's description takes more than a byte of the file. */
    if (metadata->var_count < 1 || metadata->var_count > reading->file->size || sheet->columns)
        return stop(reading, WRONG_DATA("it has no variables, or it is damaged"));
    sheet->columns = metadata->var_count;
    sheet->names = TAKE(const char *, sheet->columns);
    sheet->word_counts = TAKE(int64_t, sheet->columns);
    reading->label_sets = TAKE(const char *, sheet->columns);
    return READSTAT_HANDLER_OK;
}

static int add_variable(int index, readstat_variable_t *variable, const char *labels,
                        void *context) {
    Reading *reading = context;
    if (index < 0 || index >= reading->sheet->columns)
        return stop(reading, WRONG_DATA("it is damaged"));
    reading->sheet->names[index] = valid_text(variable->name);
    if (labels) reading->label_sets[index] = formatted("%s", labels);
    return READSTAT_HANDLER_OK;
}

static bool is_text(readstat_value_t value) {
    return value.type == READSTAT_TYPE_STRING || value.type == READSTAT_TYPE_STRING_REF;
}

static planted_status put_word(Sheet *sheet, int64_t position, const char *text) {
    const Word *word = sheet_learn_word(sheet, text, *text ? CELL_WORD : CELL_MISSING);
    if (!word) return WRONG_DATA("it holds text that is not in the encoding that it states");
    sheet->cells[position] = word->cell.value;
    sheet->word_counts[position % sheet->columns] += !word->may_be_missing;
    return PLANTED_OK;
}

/* Cells come row by row. The values that the file declares to be missing are so. */
static int add_cell(int row, readstat_variable_t *variable, readstat_value_t value, void *context) {
    Reading *reading = context;
    Sheet *sheet = reading->sheet;
    (void)row;
    if (!sheet->columns || variable->index != reading->cells % sheet->columns)
        return stop(reading, WRONG_DATA("it is damaged"));
    if (variable->index == 0) {
        if ((double)(reading->cells + sheet->columns) >
            unpacked_bytes_max(reading->file->size) / sizeof(double))
            return stop(reading, UNPACKS_TOO_FAR);
        sheet->cells = grown(sheet->cells, sheet->rows++, (size_t)sheet->columns * sizeof(double));
    }
    const int64_t position = reading->cells++;
    const bool is_missing = reading->is_missing(value, variable);
    const double number = is_missing || is_text(value) ? NAN : reading->number_of(value);
    sheet->cells[position] = isnan(number) ? NAN : number; /* another NaN could pass for a word */
    if (is_text(value) && !is_missing && value.v.string_value)
        reading->status = put_word(sheet, position, value.v.string_value);
    return reading->status == PLANTED_OK ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
}

typedef struct {
    char text[32];
} Key;

static Key key_of(double number) {
    Key key;
    snprintf(key.text, sizeof key.text, "%.17g", number);
    return key;
}

static int add_label(const char *set, readstat_value_t value, const char *label, void *context) {
    const Reading *reading = context;
    if (!set || !label || is_text(value)) return READSTAT_HANDLER_OK;
    if (!json_object_get(reading->labels, set))
        json_object_set_new_nocheck(reading->labels, set, json_object());
    json_object_set_new(json_object_get(reading->labels, set),
                        key_of(reading->number_of(value)).text, json_string(label));
    return READSTAT_HANDLER_OK;
}

/* A column whose values all have labels is a factor. One with a few, such as 0 for "never", is not.
 */
static planted_status apply_labels(const Reading *reading, int64_t column, const char **factors) {
    Sheet *sheet = reading->sheet;
    const json_t *labels = json_object_get(reading->labels, reading->label_sets[column]);
    if (!labels || sheet->word_counts[column] > 0) return PLANTED_OK;
    for (int replaces = 0; replaces <= 1; replaces++)
        for (int64_t i = 0; i < sheet->rows; i++) {
            const double cell = sheet_cell(sheet, i, column);
            if (isnan(cell)) continue;
            const char *label = json_string_value(json_object_get(labels, key_of(cell).text));
            if (!label || !*label) return PLANTED_OK;
            if (replaces) TRY(put_word(sheet, i * sheet->columns + column, label));
        }
    *factors = with_name(*factors, sheet->names[column]);
    return PLANTED_OK;
}

static readstat_error_t parse(const InputFile *file, Reading *reading) {
    readstat_parser_t *parser = must(READSTAT(readstat_parser_init)());
    READSTAT(readstat_set_metadata_handler)(parser, begin_table);
    READSTAT(readstat_set_variable_handler)(parser, add_variable);
    READSTAT(readstat_set_value_handler)(parser, add_cell);
    READSTAT(readstat_set_value_label_handler)(parser, add_label);
    __typeof__(readstat_parse_dta) *read = READSTAT(readstat_parse_sav);
    if (ends_in(".dta", file->name)) read = READSTAT(readstat_parse_dta);
    if (ends_in(".por", file->name)) read = READSTAT(readstat_parse_por);
    if (ends_in(".xpt", file->name)) read = READSTAT(readstat_parse_xport);
    if (ends_in(".sas7bdat", file->name)) read = READSTAT(readstat_parse_sas7bdat);
    const readstat_error_t outcome = read(parser, file->name, reading);
    READSTAT(readstat_parser_free)(parser);
    return outcome;
}

static planted_status read_table(Reading *reading, const char *target) {
    const InputFile *file = reading->file;
    const Sheet *sheet = reading->sheet;
    const readstat_error_t outcome = parse(file, reading);
    TRY(reading->status);
    if (outcome != READSTAT_OK)
        return WRONG_DATA("it is damaged, or not what its ending says (%s)",
                          READSTAT(readstat_error_message)(outcome));
    if (sheet->rows == 0) return WRONG_DATA("it has no rows of data");
    const char *factors = "";
    for (int64_t j = 0; j < sheet->columns; j++) {
        if (!sheet->names[j] || reading->cells != sheet->rows * sheet->columns)
            return WRONG_DATA("it is damaged or truncated");
        if (reading->label_sets[j] && !(target && strcasecmp(sheet->names[j], target) == 0))
            TRY(apply_labels(reading, j, &factors));
    }
    if (*factors)
        warn("%s: the values of these columns all have labels, which are taken as levels: %s",
             file->name, factors);
    return PLANTED_OK;
}

planted_status read_statistics(const InputFile *file, const char *target, Sheet *sheet) {
    if (*file->member) return WRONG_DATA("it holds one table, and has no named parts");
    sheet_begin(sheet, file->name);
    Reading reading = {file, sheet, .labels = must(json_object()),
                       .is_missing = READSTAT(readstat_value_is_missing),
                       .number_of = READSTAT(readstat_double_value)};
    const planted_status status = read_table(&reading, target);
    json_decref(reading.labels);
    sheet_end(sheet);
    return status;
}
