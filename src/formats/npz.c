/* NumPy's .npz: a zip archive of .npy files. */
#include "base/text.h"
#include "formats/npy.h"
#include "formats/saved_prior.h"

#include <zip.h>

/* An archive may unpack to a free allowance plus this many times its size. Weights and measurements
 * compress far less. */
enum { EXPANSION_MAX = 50, EXPANSION_FREE = 64 << 20 };
/* A message has room for about this many names. */
enum { NAMES_LISTED_MAX = 20 };

typedef struct {
    zip_t *zip;
    int64_t count;
    zip_uint64_t allowance;
    Arena *arena;
    planted_error *error;
} Archive;

static planted_status archive_open(Bytes bytes, Arena *arena, planted_error *error,
                                   Archive *archive) {
    zip_source_t *source = zip_source_buffer_create(bytes.data, (zip_uint64_t)bytes.size, 0, NULL);
    if (!source) return NO_MEMORY(error);
    zip_t *zip = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!zip) {
        zip_source_free(source);
        return BAD_DATA(error, "it is not a .npz archive, or it is truncated");
    }
    *archive = (Archive){zip, zip_get_num_entries(zip, 0),
                         (zip_uint64_t)(EXPANSION_FREE + EXPANSION_MAX * bytes.size), arena, error};
    if (archive->count <= TENSORS_MAX) return PLANTED_OK;
    zip_discard(zip);
    return BAD_DATA(error, "it holds more than %d arrays", TENSORS_MAX);
}

/* Without its ending. */
static planted_status member_name(const Archive *archive, int64_t index, char **name) {
    const char *stored = zip_get_name(archive->zip, (zip_uint64_t)index, 0);
    if (!stored) return BAD_DATA(archive->error, "the archive is damaged");
    *name = arena_print(archive->arena, "%s", stored);
    if (!*name) return NO_MEMORY(archive->error);
    if (text_ends_with(*name, ".npy")) (*name)[strlen(*name) - strlen(".npy")] = 0;
    return PLANTED_OK;
}

static planted_status read_member(Archive *archive, int64_t index, Stored *stored) {
    planted_error *error = archive->error;
    zip_stat_t member;
    if (zip_stat_index(archive->zip, (zip_uint64_t)index, 0, &member) != 0)
        return BAD_DATA(error, "the archive is damaged");
    if (member.size > archive->allowance)
        return BAD_DATA(error,
                        "it unpacks to more than %d times its size; save it with numpy.savez",
                        EXPANSION_MAX);
    archive->allowance -= member.size;
    unsigned char *data = NEW(archive->arena, unsigned char, (int64_t)member.size + 1);
    TRY(arena_check(archive->arena, error));
    zip_file_t *file = zip_fopen_index(archive->zip, member.index, 0);
    /* Asking for one byte more reaches the end, where the checksum is verified. */
    zip_int64_t size = file ? zip_fread(file, data, member.size + 1) : -1;
    bool whole = size == (zip_int64_t)member.size && zip_fread(file, data + size, 1) == 0;
    if (file) zip_fclose(file);
    return error_context(whole ? npy_parse((Bytes){data, size}, stored, error)
                               : BAD_DATA(error, "it is damaged"),
                         error, member.name);
}

static planted_status read_members(Archive *archive, Tensors *tensors) {
    *tensors = (Tensors){.items = NEW(archive->arena, Tensor, archive->count)};
    TRY(arena_check(archive->arena, archive->error));
    for (int64_t i = 0; i < archive->count; i++) {
        char *name = NULL;
        Stored stored;
        TRY(member_name(archive, i, &name));
        TRY(read_member(archive, i, &stored));
        TRY(error_context(tensors_add(tensors, name, &stored, archive->arena, archive->error),
                          archive->error, name));
    }
    return PLANTED_OK;
}

static planted_status read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    Archive archive;
    Tensors tensors;
    TRY(archive_open(source->bytes, scratch, error, &archive));
    const planted_status status = read_members(&archive, &tensors);
    zip_discard(archive.zip);
    TRY(status);
    return prior_from_tensors(source, &tensors, prior, scratch, error);
}

/* An archive of one array need not name it. */
static planted_status read_named(Archive *archive, const char *wanted, Stored *array) {
    const char *list = "";
    for (int64_t i = 0; i < archive->count; i++) {
        char *name = NULL;
        TRY(member_name(archive, i, &name));
        if (wanted ? text_is(name, wanted) : archive->count == 1)
            return read_member(archive, i, array);
        if (i < NAMES_LISTED_MAX)
            list = arena_print(archive->arena, "%s%s%s", list, i ? ", " : "", name);
        TRY(arena_check(archive->arena, archive->error));
    }
    return archive->count
               ? BAD_DATA(archive->error, "name one of its arrays after a colon: %s", list)
               : BAD_DATA(archive->error, "it holds no arrays");
}

static planted_status read_array(const Source *source, Stored *array, Arena *scratch,
                                 planted_error *error) {
    Archive archive;
    TRY(archive_open(source->bytes, scratch, error, &archive));
    const planted_status status = read_named(&archive, source->member, array);
    zip_discard(archive.zip);
    return status;
}

/* That of any zip archive. */
static bool has_signature(Bytes bytes) {
    return bytes_start_with(bytes, "PK", 2);
}

const Format npz_format = {.info.name = ".npz",
                           .info.endings = ".npz",
                           .has_signature = has_signature,
                           READS_ARRAY(read_array),
                           READS_PRIOR(read_prior)};
