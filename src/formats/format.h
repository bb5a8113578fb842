/* What a format tells the table of readers. Each defines one `Format` in its own file. */
#ifndef PLANTED_FORMATS_FORMAT_H
#define PLANTED_FORMATS_FORMAT_H

#include "formats/encoding.h"
#include "planted/formats.h"
#include "planted/prior.h"

/* A file or a buffer to read. Its bytes are not empty, and need not be aligned. */
typedef struct {
    const char *path; /* NULL for a buffer */
    Bytes bytes;
    const planted_named_bytes *external; /* for a buffer, the files that it may refer to */
    int external_count;
    const char *member;                                      /* of an archive, or NULL */
    const char *activations, *decoder_output, *fixed_inputs; /* the options, or NULL */
} Source;

typedef struct {
    planted_format_info info;
    const char *path_marker; /* marks its files anywhere in a path, as an ending does; or NULL */
    bool (*has_signature)(Bytes bytes);
    /* The array's numbers may lie in the source or in `scratch`. */
    planted_status (*read_array)(const Source *source, Stored *array, Arena *scratch,
                                 planted_error *error);
    /* Fills a zeroed prior, which keeps nothing of the source or of `scratch`. */
    planted_status (*read_prior)(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error);
    bool is_graph; /* has named inputs and outputs */
} Format;

/* A format's reader, together with the flag that announces it. */
#define READS_ARRAY(reader) .info.holds_array = true, .read_array = (reader)
#define READS_PRIOR(reader) .info.holds_prior = true, .read_prior = (reader)

/* For a source that names its own activations. */
static inline planted_status refuse_activations(const Source *source, planted_error *error) {
    if (!source->activations) return PLANTED_OK;
    return BAD_CALL(error, "it names its own activations; leave " OPTION("activations") " out");
}

#endif
