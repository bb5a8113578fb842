#include "formats/readers.h"

#include "base/numbers.h"

#include <limits.h>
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

const char *archive_member(const char *path) {
    const char *ending = strcasestr(path, ".npz:");
    return ending && !strchr(ending, '/') ? ending + strlen(".npz:") : NULL;
}

planted_status map_named_file(const char *path, Bytes *bytes, planted_error *error) {
    const char *member = archive_member(path);
    if (!member) return file_map(path, bytes, error);
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%.*s", (int)(member - path - 1), path);
    return file_map(file, bytes, error);
}

static bool reads_array(const Format *format) {
    return format->read_array != NULL;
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
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (reads_array(formats[i]) && formats[i]->has_signature(source->bytes))
            return formats[i]->read_array(source, array, scratch, error);
    return refuse("an array", reads_array, scratch, error);
}

planted_status source_read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    for (int i = 0; i < COUNT_OF(formats); i++) {
        const Format *format = formats[i];
        if (!reads_prior(format) || !(source->path ? fits_name(format, source->path)
                                                   : format->has_signature(source->bytes)))
            continue;
        if (!format->is_graph && (source->decoder_output || source->fixed_inputs))
            return BAD_CALL(error, OPTION("decoder-output") " and " OPTION(
                                       "fixed-inputs") " apply only to ONNX");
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
    if (path && archive_member(path)) return true;
    for (int i = 0; path && i < COUNT_OF(formats); i++)
        if (reads_array(formats[i]) && fits_name(formats[i], path)) return true;
    return false;
}
