#include "tables/layout.h"

#include "tables/cell.h"

enum { SAMPLE_RECORDS = 60, SAMPLE_BYTES = 8 << 20 };

typedef struct {
    int64_t line, fields, filled, numbers;
    bool is_comment, ends_empty;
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
                      !*record->fields[record->count - 1]};
    for (int64_t i = 0; i < record->count; i++)
        next->numbers += cell_read(record->fields[i]).kind == CELL_NUMBER;
    /* A line that the separator does not split is no evidence for that separator. */
    sample->numbers += record->count > 1 ? next->numbers : 0;
    sample->fields += record->count;
    return sample->count < SAMPLE_RECORDS ? PLANTED_OK : PLANTED_CANCELLED;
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
static bool is_title(const Outline *record, const Outline *typical) {
    const Outline *next = record + 1;
    bool names_follow =
        next->numbers == 0 && next->filled >= typical->filled && typical->numbers > 0;
    if (names_follow && (record->is_comment || record->filled < next->filled)) return true;
    if (record->fields == typical->fields && record->numbers == record->filled) return false;
    return record->filled < 2 ? typical->filled > 2 || (record->fields == 1 && typical->fields > 1)
                              : 2 * record->filled <= typical->filled;
}

/* The separator is the one that gives the most numeric fields, or in a table of words the most
 * fields. Commas come late because they may be decimal marks, and spaces may be thousands. */
Layout find_layout(Text text) {
    if (text.size > SAMPLE_BYTES) text.size = SAMPLE_BYTES;
    Layout layout = {.separator = '\t', .first_line = 1};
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
    while (first < typical && is_title(first, typical))
        first++;
    layout.first_line = first->line;
    layout.width = typical->fields;
    layout.ends_empty = typical->ends_empty;
    return layout;
}
