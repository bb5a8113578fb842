#include "tables/layout.h"

#include "tables/cell.h"

#include <ctype.h>

/* The sample must reach well past an instrument's preamble, whose lines are short. */
enum {
    SAMPLE_RECORDS_MIN = 60,
    SAMPLE_RECORDS = 400,
    SAMPLE_FIELDS = 10000,
    SAMPLE_BYTES = 8 << 20
};

typedef struct {
    int64_t line, fields, filled, numbers;
    bool is_comment, ends_empty;
    bool has_lone_mark; /* its first field is just the comment's mark */
} Outline;

typedef struct {
    Outline records[SAMPLE_RECORDS];
    int count;
    int64_t numbers, fields;
} Sample;

static planted_status outline(void *context, const Record *record) {
    Sample *sample = context;
    if (record->filled == 0) return PLANTED_OK;
    Outline *next = &sample->records[sample->count++];
    *next = (Outline){record->line,
                      record->count,
                      record->filled,
                      0,
                      record->fields[0][0] == '#',
                      !*record->fields[record->count - 1],
                      same(record->fields[0], "#")};
    for (int64_t i = 0; i < record->count; i++)
        next->numbers += cell_read(record->fields[i]).kind == CELL_NUMBER;
    /* A line that the separator does not split is no evidence for that separator. */
    sample->numbers += record->count > 1 ? next->numbers : 0;
    sample->fields += record->count;
    const int wanted = sample->fields < SAMPLE_FIELDS ? SAMPLE_RECORDS : SAMPLE_RECORDS_MIN;
    return sample->count < wanted ? PLANTED_OK : PLANTED_CANCELLED;
}

static const Outline *typical_record(const Sample *sample) {
    const Outline *best = sample->records;
    int best_votes = 0;
    for (const Outline *a = sample->records; a < sample->records + sample->count; a++) {
        int votes = 0;
        for (int i = 0; i < sample->count; i++)
            votes += sample->records[i].fields == a->fields;
        if (votes < best_votes || (votes == best_votes && a->filled < best->filled)) continue;
        best = a;
        best_votes = votes;
    }
    return best;
}

/* A title or a note fills fewer cells than the table does. */
static bool is_title(const Outline *record, const Outline *typical, char separator) {
    if (record->is_comment &&
        record->fields - (separator == ' ' && record->has_lone_mark) != typical->fields)
        return true;
    const Outline *next = record + 1;
    while (next->is_comment && next < typical)
        next++;
    bool names_follow =
        next->numbers == 0 && next->filled >= typical->filled && typical->numbers > 0;
    if (names_follow && (record->is_comment || record->filled < next->filled)) return true;
    if (record->fields == typical->fields && record->numbers == record->filled) return false;
    return record->filled < 2 ? typical->filled > 2 || (record->fields == 1 && typical->fields > 1)
                              : 2 * record->filled <= typical->filled;
}

/* Passes the comments at the top, whatever quotes and separators they hold. The last one with any
 * words stays, because numpy.savetxt writes the header so. */
static void pass_comments(Text text, Layout *layout) {
    Layout passed = *layout;
    for (size_t at = 0, line = 0; at < text.size; line++) {
        const char *start = text.data + at;
        const size_t length = strcspn(start, "\r\n");
        const bool is_hash = *start == '#' && strncmp(start, "#N/A", strlen("#N/A")) != 0,
                   is_other = strncmp(start, "//", 2) == 0 || strncmp(start, "% ", 2) == 0 ||
                              (*start == '%' && length == 1);
        if (length > 0 && !is_hash && !is_other) {
            *layout = passed;
            return;
        }
        bool has_words = false;
        for (size_t i = 0; i < length; i++)
            has_words |= !isascii(start[i]) || isalnum(start[i]);
        if (has_words) {
            passed.start = at;
            passed.start_line = (int64_t)line;
        }
        at += length + (strncmp(start + length, "\r\n", 2) == 0 ? 2 : 1);
    }
}

/* The separator is the one that gives the most numeric fields, or in a table of words the most
 * fields. Commas come late because they may be decimal marks, and spaces may be thousands. */
Layout find_layout(Text text) {
    Layout layout = {.separator = '\t', .first_line = 1};
    pass_comments(text, &layout);
    text = (Text){text.data + layout.start, text.size - layout.start};
    if (text.size > SAMPLE_BYTES) text.size = SAMPLE_BYTES;
    Sample best = {0};
    for (const char *separator = "\t;,| "; *separator; separator++) {
        Sample sample = {0};
        records_read(text, *separator, outline, &sample); /* the full read reports any fault */
        bool table_found = best.fields >= 2 * best.count - 4 && best.fields > best.count;
        if (*separator == ' ' && table_found) break;
        bool is_better = sample.numbers > (table_found ? 2 : 1) * best.numbers ||
                         (best.numbers == 0 && sample.fields > best.fields);
        if (!is_better) continue;
        best = sample;
        layout.separator = *separator;
    }
    if (best.count == 0) return layout;
    const Outline *typical = typical_record(&best), *first = best.records;
    while (first < typical && is_title(first, typical, layout.separator))
        first++;
    layout.first_line = first->line;
    layout.width = typical->fields;
    layout.ends_empty = typical->ends_empty;
    return layout;
}
