#include "tables/records.h"

#include "tables/cell.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static planted_status convert(const char *encoding, Text *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return WRONG_CALL("--encoding '%s' is unknown; iconv -l lists the names", encoding);
    size_t left = text->size, room = 4 * text->size + 4;
    char *from = (char *)text->data, *converted = TAKE(char, (int64_t)room), *to = converted;
    bool whole = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    size_t position = text->size - left + 1;
    iconv_close(converter);
    release(text->data);
    *text = (Text){converted, (size_t)(to - converted)};
    return whole ? PLANTED_OK : WRONG_DATA("byte %zu is not valid %s", position, encoding);
}

planted_status text_load(const char *path, const char *encoding, Text *text) {
    *text = (Text){0};
    FILE *stream = fopen(path, "rb");
    if (!stream) return FAIL(PLANTED_IO_FAILED, "%s: cannot open it: %s", path, strerror(errno));
    struct stat about = {0};
    fstat(fileno(stream), &about);
    char *data = NULL;
    size_t capacity = (size_t)about.st_size + 4096; /* a pipe has no size */
    do {
        data = must(realloc(data, capacity + 1));
        text->size += fread(data + text->size, 1, capacity - text->size, stream);
        capacity *= 2;
    } while (!feof(stream) && !ferror(stream));
    data[text->size] = 0;
    text->data = keep(KEPT_MEMORY, data);
    planted_status status =
        ferror(stream) ? FAIL(PLANTED_IO_FAILED, "%s: cannot read it: %s", path, strerror(errno))
                       : PLANTED_OK;
    fclose(stream);
    return status == PLANTED_OK && encoding ? convert(encoding, text) : status;
}

typedef struct {
    RecordHandler handle;
    void *context;
    planted_status status;
    char separator, *bytes; /* the record's fields, each ending in NUL */
    size_t used, capacity;
    Record record;
    int64_t field_capacity, line;
    int last_ending;
} Reader;

static void on_field(void *field, size_t length, void *context) {
    Reader *reader = context;
    if (length == 0 && reader->separator == ' ') return;
    if (reader->used + length + 1 > reader->capacity) {
        reader->capacity = 2 * (reader->used + length + 1);
        reader->bytes = must(realloc(reader->bytes, reader->capacity));
    }
    char *copy = reader->bytes + reader->used;
    for (size_t i = 0; i < length; i++)
        reader->line += (copy[i] = ((char *)field)[i]) == '\n';
    copy[length] = 0;
    reader->used += length + 1;
    reader->record.count++;
}

static void on_record(int ending, void *context) {
    Reader *reader = context;
    Record *record = &reader->record;
    if (record->count > reader->field_capacity) {
        reader->field_capacity = record->count;
        record->fields = must(reallocarray(record->fields, (size_t)record->count, sizeof(char *)));
    }
    char *field = reader->bytes;
    for (int64_t i = 0; i < record->count; i++) {
        size_t length = strlen(field);
        record->fields[i] = cell_trim(field, length);
        record->filled += *record->fields[i] != 0;
        field += length + 1;
    }
    if (record->count > 0 && reader->status == PLANTED_OK)
        reader->status = reader->handle(reader->context, record);
    reader->line += !(ending == '\n' && reader->last_ending == '\r' && record->count == 0);
    reader->last_ending = ending;
    reader->used = 0;
    *record = (Record){.fields = record->fields, .line = reader->line};
}

planted_status records_read(Text text, char separator, RecordHandler handle, void *context) {
    enum { CHUNK = 1 << 16 };
    Reader reader = {handle, context, .separator = separator, .record = {.line = 1}, .line = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, CHUNK);
    for (size_t at = 0; at < text.size && reader.status == PLANTED_OK; at += CHUNK) {
        size_t size = text.size - at < CHUNK ? text.size - at : CHUNK;
        if (csv_parse(&parser, text.data + at, size, on_field, on_record, &reader) != size)
            must(NULL);
    }
    csv_set_opts(&parser,
                 CSV_STRICT | CSV_STRICT_FINI); /* only here: a quote inside a word is fine */
    if (reader.status == PLANTED_OK && csv_fini(&parser, on_field, on_record, &reader) != 0)
        reader.status = WRONG_DATA("a quote that opens on line %" PRId64 " is never closed",
                                   reader.record.line);
    csv_free(&parser);
    free(reader.bytes);
    free(reader.record.fields);
    return reader.status;
}
