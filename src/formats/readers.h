/* Chooses the format of a source from the table of readers, and reads it. */
#ifndef PLANTED_FORMATS_READERS_H
#define PLANTED_FORMATS_READERS_H

#include "formats/format.h"

/* The NAME in FILE.npz:NAME, or NULL. */
const char *archive_member(const char *path);

/* Maps the file of a path, which may go on to name a member. */
planted_status map_named_file(const char *path, Bytes *bytes, planted_error *error);

/* An array's format is known by its first bytes, whatever its name. */
planted_status source_read_array(const Source *source, Stored *array, Arena *scratch,
                                 planted_error *error);

/* A prior's is known by the file's ending, or by a buffer's first bytes. */
planted_status source_read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error);

#endif
