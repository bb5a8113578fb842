/* A saved recovery, which is a safetensors file. docs/formats.md lists its arrays. */
#include "base/numbers.h"
#include "base/text.h"
#include "formats/safetensors.h"
#include "spike/fitted/recovery.h"

#define VERSION_KEY "planted_recovery"
#define FORMAT_VERSION "1"
#define METADATA_KEYS VERSION_KEY "|shape|noise|rows|standing"

/* Bounds that no fit comes near, and within which applying a recovery cannot overflow: on the
 * noise, on an estimate's entry in multiples of it, and on the whitener's entries. */
static const double noise_min = 1e-307, signal_max = 1e12, whitener_max = 1e12;

/* Five shares that are rounded to float32 add up to 1 far more closely than this. */
static const double share_tolerance = 1e-3;

static const Encoding f64 = {STORED_FLOAT, 8, false}, f32 = {STORED_FLOAT, 4, false},
                      i64 = {STORED_SIGNED, 8, false}, u8 = {STORED_UNSIGNED, 1, false};

/* An array of the file, with the bounds of its entries. */
typedef struct {
    const char *name;
    const void *values;
    Encoding encoding;
    Shape shape;
    double low, high;
} Part;

enum { PARTS = 10 };

static void list_parts(const planted_recovery *r, Part *parts) {
    const Whitener *w = &r->whitener;
    const PatchLayout patches = r->remainder.gains ? patch_layout(&r->shape) : (PatchLayout){0};
    const int64_t n = r->length, scales = r->remainder.gains ? SCALES : 0;
    const double any = INFINITY, signal = signal_max * r->noise, most = whitener_max;
    const Part all[PARTS] = {
        {"mean", r->mean, f64, {1, {n}}, -any, any},
        {"clean_mean", r->clean_mean, f64, {1, {n}}, -any, any},
        {"estimates", r->estimates, f64, {2, {r->count, n}}, -signal, signal},
        {"shrinkages", r->shrinkages, f64, {1, {r->count}}, 0, 1},
        {"lags", w->lags, i64, {1, {w->bands}}, 0, INT32_MAX},
        {"taps", w->taps, f32, {2, {w->bands, n}}, -most, most},
        {"factors", w->factors, f32, {2, {w->factor_count, n}}, -2, 2},
        {"factor_gains", w->gains, f32, {1, {w->factor_count}}, 1 / most, most},
        {"patch_gains",
         r->remainder.gains,
         f32,
         {2, {patches.count, patches.size}},
         0,
         (float)gain_max},
        {"scale_shares", r->remainder.shares, f32, {1, {scales}}, 0, 1}};
    COPY(parts, all, PARTS);
}

static planted_status wrong_array(const char *name, planted_error *error) {
    return BAD_DATA(error, "its array '%s' is missing, or has the wrong shape or type", name);
}

static planted_status impossible_array(const char *name, planted_error *error) {
    return BAD_DATA(error, "its array '%s' holds impossible values", name);
}

static planted_status read_metadata(const Tensors *tensors, planted_recovery *r,
                                    planted_error *error) {
    const char *version = tensors_metadata(tensors, VERSION_KEY),
               *shape = tensors_metadata(tensors, "shape"),
               *noise = tensors_metadata(tensors, "noise"), *end = NULL;
    if (!version) return BAD_DATA(error, "it is not a saved recovery");
    TRY(tensors_check_version(version, FORMAT_VERSION, error));
    if (!shape || !shape_parse(shape, &r->shape) || shape_size(&r->shape) < 2 ||
        shape_size(&r->shape) > INT32_MAX)
        return BAD_DATA(error, "its shape is missing or damaged");
    r->whitener.length = r->length = shape_size(&r->shape);
    r->noise = noise ? text_number(noise, &end) : NAN;
    if (!(r->noise >= noise_min && r->noise < INFINITY) || *end)
        return BAD_DATA(error, "its noise level is missing or damaged");
    const char *rows = tensors_metadata(tensors, "rows"),
               *standing = tensors_metadata(tensors, "standing");
    r->uneven_rows = text_is(rows, "uneven");
    r->is_unfounded = text_is(standing, "unfounded");
    return (r->uneven_rows || text_is(rows, "even")) &&
                   (r->is_unfounded || text_is(standing, "fitted"))
               ? PLANTED_OK
               : BAD_DATA(error, "its metadata are damaged");
}

/* The rows of an array with so many columns. The file is known to hold them all. */
static planted_status count_rows(const Tensors *tensors, const char *name, int64_t columns,
                                 int most, int *rows, planted_error *error) {
    const Tensor *found = tensors_find(tensors, name);
    if (!found || found->shape.axes != 2 || found->shape.extent[0] > most ||
        found->shape.extent[1] != columns)
        return wrong_array(name, error);
    *rows = (int)found->shape.extent[0];
    return PLANTED_OK;
}

/* Each size is first checked against an array of the file. */
static planted_status allocate(const Tensors *tensors, planted_recovery *r, planted_error *error) {
    const Tensor *mean = tensors_find(tensors, "mean"),
                 *gains = tensors_find(tensors, "patch_gains");
    Whitener *w = &r->whitener;
    const int64_t n = r->length;
    if (!mean || shape_size(&mean->shape) != n) return wrong_array("mean", error);
    TRY(count_rows(tensors, "estimates", n, COMPONENTS_MAX, &r->count, error));
    TRY(count_rows(tensors, "taps", n, BANDS_MAX, &w->bands, error));
    TRY(count_rows(tensors, "factors", n, FACTORS_MAX, &w->factor_count, error));
    r->mean = NEW(&r->arena, double, n);
    r->clean_mean = NEW(&r->arena, double, n);
    r->estimates = NEW(&r->arena, double, r->count *n);
    w->taps = NEW(&r->arena, float, w->bands *n);
    w->factors = NEW(&r->arena, float, w->factor_count *n);
    if (gains && shape_size(&gains->shape) > 0)
        r->remainder.gains = NEW(&r->arena, float, shape_size(&gains->shape));
    return arena_check(&r->arena, error);
}

static planted_status read_part(const Tensors *tensors, const Part *part, planted_error *error) {
    const Tensor *found = tensors_find(tensors, part->name);
    const Encoding encoding = part->encoding;
    if (!found || found->encoding.kind != encoding.kind || found->encoding.size != encoding.size ||
        found->shape.axes != part->shape.axes ||
        memcmp(found->shape.extent, part->shape.extent, sizeof part->shape.extent) != 0)
        return wrong_array(part->name, error);
    const int64_t count = shape_size(&part->shape);
    for (int64_t i = 0; i < count; i++) {
        const double value = decode_number(found->bytes + i * encoding.size, encoding);
        if (!(isfinite(value) && value >= part->low && value <= part->high))
            return impossible_array(part->name, error);
    }
    if (count) memcpy((void *)part->values, found->bytes, (size_t)(count * encoding.size));
    return PLANTED_OK;
}

/* What the bounds of single entries cannot say. */
static planted_status check_model(const planted_recovery *r, planted_error *error) {
    const Whitener *w = &r->whitener;
    for (int b = 0; b < w->bands; b++)
        if ((w->lags[b] == 0) != (b == 0) || w->lags[b] > r->length)
            return impossible_array("lags", error);
    for (int64_t j = 0; w->bands && j < r->length; j++)
        if (w->taps[j] != 0 && w->taps[j] < 1 / whitener_max)
            return impossible_array("taps", error);
    double total = 0;
    for (int s = 0; s < SCALES; s++)
        total += r->remainder.shares[s];
    return r->remainder.gains && fabs(total - 1) > share_tolerance
               ? impossible_array("scale_shares", error)
               : PLANTED_OK;
}

/* The names follow each other, and a zero byte ends each. */
static planted_status read_names(const Tensor *names, planted_recovery *r, planted_error *error) {
    const int64_t size = shape_size(&names->shape);
    if (names->encoding.size != 1) return wrong_array("names", error);
    const char *text = CLONE(&r->arena, char, names->bytes, size);
    r->names = NEW(&r->arena, const char *, r->length);
    TRY(arena_check(&r->arena, error));
    int64_t at = 0;
    for (int64_t j = 0; j < r->length; j++) {
        if (!memchr(text + at, 0, (size_t)(size - at))) return impossible_array("names", error);
        r->names[j] = text + at;
        at += (int64_t)strlen(text + at) + 1;
    }
    return at == size ? PLANTED_OK : impossible_array("names", error);
}

static planted_status parse(Bytes bytes, planted_recovery *r, Arena *scratch,
                            planted_error *error) {
    Tensors tensors;
    Part parts[PARTS];
    TRY(safetensors_view(bytes, METADATA_KEYS, &tensors, scratch, error));
    TRY(read_metadata(&tensors, r, error));
    TRY(allocate(&tensors, r, error));
    list_parts(r, parts);
    for (int i = 0; i < PARTS; i++)
        TRY(read_part(&tensors, parts + i, error));
    TRY(check_model(r, error));
    const Tensor *names = tensors_find(&tensors, "names");
    return names ? read_names(names, r, error) : PLANTED_OK;
}

static planted_status create_from(Bytes bytes, planted_recovery **recovery, planted_error *error) {
    planted_recovery *made = handle_create(sizeof *made);
    Arena scratch = {0};
    const planted_status status = made ? parse(bytes, made, &scratch, error) : NO_MEMORY(error);
    arena_release(&scratch);
    return recovery_hand_over(status, made, recovery);
}

planted_status planted_recovery_load(const char *path, planted_recovery **recovery,
                                     planted_error *error) {
    if (!path || !recovery)
        return BAD_CALL(error, "the path or the pointer for the recovery is NULL");
    *recovery = NULL;
    Bytes bytes;
    planted_status status = file_map(path, &bytes, error);
    if (status == PLANTED_OK) status = create_from(bytes, recovery, error);
    file_unmap(&bytes);
    return error_context(status, error, path);
}

planted_status planted_recovery_from_bytes(const void *data, int64_t size,
                                           planted_recovery **recovery, planted_error *error) {
    if (!recovery) return BAD_CALL(error, "the pointer for the recovery is NULL");
    *recovery = NULL;
    Bytes bytes;
    TRY(buffer_borrow(data, size, &bytes, error));
    return error_context(create_from(bytes, recovery, error), error, "the buffer");
}

static Tensor joined_names(const planted_recovery *r, Arena *scratch) {
    int64_t size = 0;
    for (int64_t j = 0; j < r->length; j++)
        size += (int64_t)strlen(r->names[j]) + 1;
    char *text = NEW(scratch, char, size), *end = text;
    for (int64_t j = 0; text && j < r->length; j++)
        end = stpcpy(end, r->names[j]) + 1;
    return (Tensor){"names", {1, {size}}, .encoding = u8, .bytes = (unsigned char *)text};
}

static planted_status write_recovery(const planted_recovery *r, Destination destination,
                                     planted_error *error) {
    if (!r) return BAD_CALL(error, "the recovery is NULL");
    const ShapeText shape = shape_text(&r->shape);
    const NumberText noise = number_text(r->noise);
    Part parts[PARTS];
    Tensor items[PARTS + 1];
    Tensors tensors = {items,
                       PARTS,
                       {{VERSION_KEY, FORMAT_VERSION},
                        {"shape", shape.text},
                        {"noise", noise.text},
                        {"rows", r->uneven_rows ? "uneven" : "even"},
                        {"standing", recovery_standing(r)}},
                       5};
    list_parts(r, parts);
    for (int i = 0; i < PARTS; i++)
        items[i] =
            (Tensor){parts[i].name, parts[i].shape, NULL, parts[i].encoding, parts[i].values};
    Arena scratch = {0};
    if (r->names) items[tensors.count++] = joined_names(r, &scratch);
    planted_status status = arena_check(&scratch, error);
    if (status == PLANTED_OK) status = safetensors_write(&tensors, destination, error);
    arena_release(&scratch);
    return status;
}

planted_status planted_recovery_save(const planted_recovery *recovery, const char *path,
                                     planted_error *error) {
    return write_recovery(recovery, (Destination){.path = path}, error);
}

planted_status planted_recovery_to_bytes(const planted_recovery *recovery, void *buffer,
                                         int64_t capacity, int64_t *size, planted_error *error) {
    Destination destination;
    TRY(buffer_destination(buffer, capacity, size, &destination, error));
    return write_recovery(recovery, destination, error);
}
