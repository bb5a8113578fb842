#include "tables/text.h"

#include "numbers.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

static planted_status convert(const char *encoding, Text *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return WRONG_CALL("--encoding '%s' is unknown; iconv -l lists the names", encoding);
    size_t left = text->size, room = 4 * text->size + 4;
    char *from = (char *)text->data, *converted = TAKE(char, (int64_t)room + SLACK),
         *to = converted;
    /* The second call gives a last letter that was held back for an accent to follow. */
    bool whole = iconv(converter, &from, &left, &to, &room) != (size_t)-1 &&
                 iconv(converter, NULL, NULL, &to, &room) != (size_t)-1;
    size_t position = text->size - left + 1;
    iconv_close(converter);
    release(text->data);
    *text = (Text){converted, (size_t)(to - converted)};
    return whole ? PLANTED_OK : WRONG_DATA("byte %zu is not valid %s", position, encoding);
}

typedef size_t ReadBytes(void *source, char *bytes, size_t count);

static size_t read_plain(void *stream, char *bytes, size_t count) {
    return fread(bytes, 1, count, stream);
}

static size_t read_packed(void *file, char *bytes, size_t count) {
    return gzfread(bytes, 1, count, file);
}

/* Stops once it has more than `most` bytes. */
static Text read_all(ReadBytes *read, void *source, int64_t expected, double most) {
    char *data = NULL;
    size_t size = 0, capacity = (size_t)expected + 4096; /* a pipe has no size */
    for (;; capacity *= 2) {
        if ((double)capacity > most) capacity = (size_t)most + 1;
        data = resized(data, capacity + SLACK, 1);
        size += read(source, data + size, capacity - size);
        if (size < capacity || (double)size > most) break;
    }
    memset(data + size, 0, SLACK);
    return (Text){keep(KEPT_MEMORY, data), size};
}

static planted_status cannot(const char *verb, const char *path) {
    return FAIL(PLANTED_IO_FAILED, "%s: cannot %s it: %s", path, verb, strerror(errno));
}

static planted_status load_plain(const char *path, Text *text) {
    FILE *stream = same(path, "-") ? stdin : fopen(path, "rb");
    if (!stream) return cannot("open", path);
    struct stat about = {0};
    fstat(fileno(stream), &about);
    *text = read_all(read_plain, stream, about.st_size, (double)INT64_MAX);
    const planted_status status = ferror(stream) ? cannot("read", path) : PLANTED_OK;
    if (stream != stdin) fclose(stream);
    return status;
}

static planted_status load_packed(const char *path, Text *text) {
    struct stat about = {0};
    gzFile file = stat(path, &about) == 0 ? gzopen(path, "rb") : NULL;
    if (!file) return cannot("open", path);
    const double most = unpacked_bytes_max(about.st_size);
    *text = read_all(read_packed, file, about.st_size, most);
    int fault = Z_OK;
    gzerror(file, &fault);
    gzclose(file);
    if ((double)text->size > most) return UNPACKS_TOO_FAR;
    return fault == Z_OK ? PLANTED_OK : WRONG_DATA("it is damaged or truncated");
}

planted_status text_load(const char *path, const char *encoding, Text *text) {
    *text = (Text){0};
    TRY(ends_in(".gz", path) ? load_packed(path, text) : load_plain(path, text));
    return encoding ? convert(encoding, text) : PLANTED_OK;
}
