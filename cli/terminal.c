#include "terminal.h"

#include "support.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    FILE *stream;
    uint32_t letter; /* the part of a UTF-8 sequence that has been read */
    int bytes_left, held_count;
    unsigned char held[4];
} Filter;

/* ASCII's and Unicode's controls, and the marks that reverse the direction of text. */
static bool is_control(uint32_t letter) {
    return (letter < 0x20 && letter != '\n' && letter != '\t') ||
           (letter >= 0x7F && letter < 0xA0) || (letter >= 0x202A && letter <= 0x202E) ||
           (letter >= 0x2066 && letter <= 0x2069);
}

static void pass_held(Filter *f) {
    if (f->bytes_left == 0 && is_control(f->letter))
        fprintf(f->stream, "\\u%04x", f->letter);
    else
        fwrite(f->held, 1, (size_t)f->held_count, f->stream);
    f->held_count = f->bytes_left = 0;
}

static ssize_t filter(void *context, const char *bytes, size_t count) {
    Filter *f = context;
    for (size_t i = 0; i < count; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        if (f->bytes_left > 0 && byte >> 6 != 2) pass_held(f);
        if (byte >= ' ' && byte < 0x7F) {
            putc_unlocked(byte, f->stream);
            continue;
        }
        if (f->bytes_left > 0) {
            f->letter = f->letter << 6 | (byte & 0x3Fu);
            f->bytes_left--;
        } else {
            f->bytes_left = (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0);
            f->letter = f->bytes_left ? byte & 0x3Fu >> f->bytes_left : byte;
        }
        f->held[f->held_count++] = byte;
        if (f->bytes_left == 0) pass_held(f);
    }
    return fflush(f->stream) == 0 && !ferror(f->stream) ? (ssize_t)count : 0;
}

static FILE *filtered(Filter *f, FILE *stream, int buffering) {
    f->stream = stream;
    setvbuf(stream, NULL, _IOFBF, BUFSIZ);
    FILE *front = must(fopencookie(f, "w", (cookie_io_functions_t){.write = filter}));
    setvbuf(front, NULL, buffering, BUFSIZ);
    return front;
}

void escape_controls(void) {
    static Filter output, errors;
    stdout = filtered(&output, stdout, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    stderr = filtered(&errors, stderr, _IONBF);
}
