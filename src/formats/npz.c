/* NumPy's .npz: a zip archive of .npy files. */
#include "base/text.h"
#include "formats/npy.h"
#include "formats/saved_prior.h"

#include <zip.h>

/* An archive may unpack to a free allowance plus this many times its size. Trained weights barely
 * compress, so one that passes the limit is not a network. */
enum { EXPANSION_MAX = 50, EXPANSION_FREE = 64 << 20 };

static planted_status read_member(zip_t *archive, const zip_stat_t *member, Tensors *tensors,
                                  Arena *arena, planted_error *error) {
    unsigned char *data = NEW(arena, unsigned char, (int64_t)member->size + 1);
    char *name = arena_print(arena, "%s", member->name);
    TRY(arena_check(arena, error));
    zip_file_t *file = zip_fopen_index(archive, member->index, 0);
    /* Asking for one byte more reaches the end, where the checksum is verified. */
    zip_int64_t size = file ? zip_fread(file, data, member->size + 1) : -1;
    bool whole = size == (zip_int64_t)member->size && zip_fread(file, data + size, 1) == 0;
    if (file) zip_fclose(file);
    if (!whole) return BAD_DATA(error, "it is damaged");
    if (text_ends_with(name, ".npy")) name[strlen(name) - strlen(".npy")] = 0;
    Stored stored;
    TRY(npy_parse((Bytes){data, size}, &stored, error));
    return tensors_add(tensors, name, &stored, arena, error);
}

static planted_status read_members(zip_t *archive, int64_t file_size, Tensors *tensors,
                                   Arena *arena, planted_error *error) {
    zip_int64_t count = zip_get_num_entries(archive, 0);
    if (count > TENSORS_MAX) return BAD_DATA(error, "it holds more than %d arrays", TENSORS_MAX);
    *tensors = (Tensors){.items = NEW(arena, Tensor, count)};
    TRY(arena_check(arena, error));
    zip_uint64_t allowance = (zip_uint64_t)(EXPANSION_FREE + EXPANSION_MAX * file_size);
    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t member;
        if (zip_stat_index(archive, (zip_uint64_t)i, 0, &member) != 0)
            return BAD_DATA(error, "the archive is damaged");
        if (member.size > allowance)
            return BAD_DATA(error,
                            "it unpacks to more than %d times its size; save it with numpy.savez",
                            EXPANSION_MAX);
        allowance -= member.size;
        TRY(error_context(read_member(archive, &member, tensors, arena, error), error,
                          member.name));
    }
    return PLANTED_OK;
}

static planted_status read_archive(Bytes bytes, Tensors *tensors, Arena *arena,
                                   planted_error *error) {
    zip_source_t *source = zip_source_buffer_create(bytes.data, (zip_uint64_t)bytes.size, 0, NULL);
    if (!source) return NO_MEMORY(error);
    zip_t *archive = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!archive) {
        zip_source_free(source);
        return BAD_DATA(error, "it is not a .npz archive, or it is truncated");
    }
    planted_status status = read_members(archive, bytes.size, tensors, arena, error);
    zip_discard(archive);
    return status;
}

static planted_status read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    Tensors tensors;
    TRY(read_archive(source->bytes, &tensors, scratch, error));
    return prior_from_tensors(source, &tensors, prior, scratch, error);
}

/* That of any zip archive. */
static bool has_signature(Bytes bytes) {
    return bytes_start_with(bytes, "PK", 2);
}

const Format npz_format = {.info.name = ".npz",
                           .info.endings = ".npz",
                           .has_signature = has_signature,
                           READS_PRIOR(read_prior),
                           .array_advice =
                               "it is an archive (.npz); save the one array with numpy.save"};
