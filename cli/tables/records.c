#include "tables/records.h"

#include "tables/cell.h"

#include <stdlib.h>

enum { FIELDS_MAX = 1 << 24 };

typedef struct {
    const char *at, *end;
    char *out; /* where the record's next field goes */
    char separator;
    int64_t line;
} Reader;

static bool ends_field(const Reader *r, const char *at) {
    return at >= r->end || *at == r->separator || *at == '\n' || *at == '\r';
}

static const char *past_blanks(const Reader *r, const char *at) {
    while (at < r->end && (*at == ' ' || *at == '\t') && *at != r->separator)
        at++;
    return at;
}

/* The lowest bit set marks the first of the eight bytes that equals `byte`. */
static uint64_t matches(uint64_t bytes, char byte) {
    const uint64_t ones = 0x0101010101010101, gaps = bytes ^ ones * (unsigned char)byte;
    return (gaps - ones) & ~gaps & ones << 7;
}

static void copy_plain(Reader *r) {
    for (uint64_t bytes = 0, stops = 0; !stops && r->at < r->end;) {
        memcpy(&bytes, r->at, sizeof bytes);
        memcpy(r->out, &bytes, sizeof bytes);
        stops = matches(bytes, r->separator) | matches(bytes, '\n') | matches(bytes, '\r');
        ptrdiff_t count = stops ? __builtin_ctzll(stops) / 8 : 8;
        if (count > r->end - r->at) count = r->end - r->at;
        r->at += count;
        r->out += count;
    }
}

/* False if the quote is never closed. */
static bool copy_quoted(Reader *r) {
    for (r->at++; r->at < r->end; *r->out++ = *r->at++) {
        r->line += *r->at == '\n';
        if (*r->at != '"') continue;
        const char *next = past_blanks(r, r->at + 1);
        if (ends_field(r, next)) {
            r->at = next;
            return true;
        }
        r->at += r->at[1] == '"';
    }
    return false;
}

static planted_status read_fields(Reader *reader, Record *record, int64_t *capacity) {
    Reader r = *reader;
    do {
        char *field = r.out;
        r.at = past_blanks(&r, r.at);
        if (r.at == r.end || *r.at != '"')
            copy_plain(&r);
        else if (!copy_quoted(&r))
            return WRONG_DATA("a quote that opens on line %" PRId64 " is never closed",
                              record->line);
        if (r.out == field && r.separator == ' ') continue;
        if (record->count == FIELDS_MAX)
            return WRONG_DATA("line %" PRId64 " passes the limit of %d fields", record->line,
                              FIELDS_MAX);
        if (record->count == *capacity)
            record->fields = grown(record->fields, (*capacity)++, sizeof field);
        field = cell_trim(field, (size_t)(r.out++ - field));
        record->fields[record->count++] = field;
        record->filled += *field != 0;
    } while (r.at < r.end && *r.at == r.separator && ++r.at);
    *reader = r;
    return PLANTED_OK;
}

planted_status records_read(Text text, char separator, RecordHandler handle, void *context) {
    /* Only as much of this is touched as the longest record needs. */
    char *fields = must(calloc(text.size + 1 + SLACK, 1));
    Reader reader = {text.data, text.data + text.size, .separator = separator, .line = 1};
    Record record = {0};
    int64_t capacity = 0;
    planted_status status = PLANTED_OK;
    for (; status == PLANTED_OK && reader.at < reader.end; reader.line++) {
        record = (Record){.fields = record.fields, .line = reader.line};
        reader.out = fields;
        reader.at = past_blanks(&reader, reader.at);
        record.starts_quoted = reader.at < reader.end && *reader.at == '"';
        if (reader.at < reader.end && *reader.at != '\n' && *reader.at != '\r')
            status = read_fields(&reader, &record, &capacity);
        if (status == PLANTED_OK && record.count > 0) status = handle(context, &record);
        reader.at += reader.at[0] == '\r' && reader.at[1] == '\n' ? 2 : 1;
    }
    free(fields);
    free(record.fields);
    return status;
}
