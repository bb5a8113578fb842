#include "formats/readers.h"

#include "base/numbers.h"

#include <strings.h>

/* The table of readers, in the order in which messages list them. */
#define FORMATS(X)        \
    X(npy_format)         \
    X(idx_format)         \
    X(onnx_format)        \
    X(safetensors_format) \
    X(npz_format)         \
    X(packed_network_format)

#define AS_DECLARATION(format) extern const Format format;
#define AS_ADDRESS(format) &(format),
FORMATS(AS_DECLARATION)
static const Format *const formats[] = {FORMATS(AS_ADDRESS)};

/* One without endings is found only in buffers, and no list shows it. */
static bool is_file_format(const Format *format) {
    return format->info.endings != NULL;
}

static bool fits_name(const Format *format, const char *path) {
    if (format->path_marker && strstr(path, format->path_marker)) return true;
    const size_t length = strlen(path);
    for (const char *ending = format->info.endings; ending && *ending;) {
        const size_t span = strcspn(ending, "|");
        if (span <= length && strncasecmp(path + length - span, ending, span) == 0) return true;
        ending += span + (ending[span] == '|');
    }
    return false;
}

static bool reads_array(const Format *format) {
    return format->read_array != NULL;
}

static bool answers_for_array(const Format *format) {
    return format->read_array || format->array_advice;
}

static bool reads_prior(const Format *format) {
    return format->read_prior != NULL;
}

/* As in "an array must be a .npy or IDX file". */
static planted_status refuse(const char *subject, bool (*reads)(const Format *), Arena *scratch,
                             planted_error *error) {
    const char *list = "", *last = NULL;
    for (int i = 0; list && i < COUNT_OF(formats); i++) {
        if (!is_file_format(formats[i]) || !reads(formats[i])) continue;
        if (last) list = arena_print(scratch, "%s%s%s", list, *list ? ", " : "", last);
        last = formats[i]->info.name;
    }
    if (!list) return NO_MEMORY(error);
    return BAD_DATA(error, "%s must be a %s%s%s file", subject, list, *list ? " or " : "", last);
}

planted_status source_read_array(const Source *source, Stored *array, Arena *scratch,
                                 planted_error *error) {
    for (int i = 0; i < COUNT_OF(formats); i++) {
        const Format *format = formats[i];
        if (!answers_for_array(format) || !format->has_signature(source->bytes)) continue;
        return format->read_array ? format->read_array(source, array, scratch, error)
                                  : BAD_DATA(error, "%s", format->array_advice);
    }
    return refuse("an array", reads_array, scratch, error);
}

planted_status source_read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    for (int i = 0; i < COUNT_OF(formats); i++) {
        const Format *format = formats[i];
        if (reads_prior(format) &&
            (source->path ? fits_name(format, source->path) : format->has_signature(source->bytes)))
            return format->read_prior(source, prior, scratch, error);
    }
    return refuse("a prior", reads_prior, scratch, error);
}

const planted_format_info *planted_format_describe(int position) {
    for (int i = 0; position >= 0 && i < COUNT_OF(formats); i++)
        if (is_file_format(formats[i]) && position-- == 0) return &formats[i]->info;
    return NULL;
}

int planted_array_claims(const char *path) {
    for (int i = 0; path && i < COUNT_OF(formats); i++)
        if (answers_for_array(formats[i]) && fits_name(formats[i], path)) return true;
    return false;
}
