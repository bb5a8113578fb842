/* Single-index models as JSON. docs/formats.md describes the fields. */
#include "formats/encoding.h"
#include "regression/model/model.h"

#include <jansson.h>
#include <stdlib.h>

#define FORMAT_NAME "planted index model"
enum { FORMAT_VERSION = 1, FILE_SIZE_MAX = 32 << 20 };

/* A spline has this many more coefficients than segments. */
enum { SPLINE_DEGREE = BAND - 1 };

/* Prediction divides by the width of the link's range, and must not overflow. */
#define RANGE_MIN 1e-200

/* Each of these gives NULL on any failure, which `json_pack` passes on. */
static json_t *json_appended(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

static json_t *json_numbers(const double *values, int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        list = json_appended(list, json_real(values[i]));
    return list;
}

static json_t *json_input(const ModelInput *input) {
    if (input->level_count == 0)
        return json_pack("{s:s, s:f, s:f, s:[ff]}", "name", input->name, "center", input->center,
                         "slope", input->slope, "range", input->low, input->high);
    json_t *levels = json_array();
    for (int32_t k = 0; k < input->level_count; k++)
        levels = json_appended(levels, json_string(input->levels[k]));
    return json_pack("{s:s, s:o, s:o}", "name", input->name, "levels", levels, "effects",
                     json_numbers(input->effects, input->level_count));
}

static json_t *json_model(const planted_model *m) {
    json_t *inputs = json_array();
    for (int64_t j = 0; j < m->input_count; j++)
        inputs = json_appended(inputs, json_input(&m->inputs[j]));
    return json_pack(
        "{s:s, s:i, s:s, s:s*, s:s, s:o, s:{s:s, s:I, s:[ff], s:o}, s:{s:f, s:o, s:o}}", "format",
        FORMAT_NAME, "version", FORMAT_VERSION, "target", m->target, "success", m->success,
        "family", family_name(m->family), "inputs", inputs, "link", "name",
        m->link_text ? m->link_text : "spline", "dim", (json_int_t)m->link_dim, "range",
        m->curve.low, m->curve.high, "coefficients",
        json_numbers(m->curve.coefficients, m->curve.segments + SPLINE_DEGREE), "uncertainty",
        "freedom", m->freedom, "spread", json_numbers(m->spread, MODEL_GRID), "link_error",
        json_numbers(m->curve_error, MODEL_GRID));
}

static void write_line(FILE *file, const void *text) {
    fputs(text, file);
    fputc('\n', file);
}

static planted_status write_model(const planted_model *model, Destination destination,
                                  planted_error *error) {
    if (!model) return BAD_CALL(error, "the model is NULL");
    json_t *json = json_model(model);
    if (!json)
        return BAD_DATA(error, "the model cannot be written: a name is not UTF-8, a number "
                               "overflows, or memory ran out");
    char *text = json_dumps(json, JSON_INDENT(1));
    json_decref(json);
    if (!text) return NO_MEMORY(error);
    const planted_status status = destination_write(destination, write_line, text, error);
    free(text);
    return status;
}

planted_status planted_model_save(const planted_model *model, const char *path,
                                  planted_error *error) {
    return write_model(model, (Destination){.path = path}, error);
}

planted_status planted_model_to_bytes(const planted_model *model, void *buffer, int64_t capacity,
                                      int64_t *size, planted_error *error) {
    Destination destination;
    TRY(buffer_destination(buffer, capacity, size, &destination, error));
    return write_model(model, destination, error);
}

static bool read_numbers(const json_t *list, int64_t count, double *values) {
    bool valid = (int64_t)json_array_size(list) == count;
    for (int64_t i = 0; valid && i < count; i++) {
        valid = json_is_number(json_array_get(list, (size_t)i));
        values[i] = json_number_value(json_array_get(list, (size_t)i));
    }
    return valid;
}

static bool read_input(json_t *json, Arena *arena, ModelInput *input) {
    const char *name = json_string_value(json_object_get(json, "name"));
    const json_t *levels = json_object_get(json, "levels");
    if (!name) return false;
    input->name = arena_print(arena, "%s", name);
    if (!levels)
        return json_unpack(json, "{s:F, s:F, s:[FF]}", "center", &input->center, "slope",
                           &input->slope, "range", &input->low, &input->high) == 0;
    input->level_count = (int32_t)json_array_size(levels);
    input->levels = NEW(arena, const char *, input->level_count);
    input->effects = NEW(arena, double, input->level_count);
    for (int32_t k = 0; k < input->level_count; k++) {
        const char *level = json_string_value(json_array_get(levels, (size_t)k));
        if (!level || arena->exhausted) return false;
        input->levels[k] = arena_print(arena, "%s", level);
    }
    return input->level_count > 0 &&
           read_numbers(json_object_get(json, "effects"), input->level_count, input->effects);
}

static planted_status read_link(json_t *json, planted_model *m, planted_error *error) {
    const char *name = NULL;
    json_t *coefficients = NULL;
    double dim = 0;
    bool valid = json_unpack(json, "{s:s, s:F, s:[FF], s:o}", "name", &name, "dim", &dim, "range",
                             &m->curve.low, &m->curve.high, "coefficients", &coefficients) == 0;
    const int64_t count = (int64_t)json_array_size(coefficients);
    valid = valid && fabs(dim) < STORED_COUNT_MAX && m->curve.high - m->curve.low > RANGE_MIN &&
            isfinite(m->curve.high - m->curve.low) && count >= BAND &&
            count <= (text_is(name, "spline") ? BAND_SIZE_MAX : BAND);
    if (!valid || !read_numbers(coefficients, count, m->curve.coefficients))
        return BAD_DATA(error, "its \"link\" is damaged");
    m->curve.segments = (int)count - SPLINE_DEGREE;
    if (text_is(name, "spline")) return PLANTED_OK;
    m->curve.link = &m->link;
    planted_status status = model_set_link(m, name, (int64_t)dim, error);
    return status == PLANTED_BAD_CALL ? PLANTED_BAD_DATA : status;
}

static planted_status read_model(json_t *json, planted_model *m, planted_error *error) {
    if (!text_is(json_string_value(json_object_get(json, "format")), FORMAT_NAME))
        return BAD_DATA(error, "it is not a model written by planted index --out");
    const double version = json_number_value(json_object_get(json, "version"));
    if (version < 1) return BAD_DATA(error, "its \"version\" is missing or damaged");
    if (version != FORMAT_VERSION)
        return BAD_DATA(
            error, "it has format version %.0f, and this release reads version %d; upgrade planted",
            version, FORMAT_VERSION);
    const char *target = NULL, *success = NULL, *family = NULL;
    json_t *inputs = NULL, *link = NULL, *spread = NULL, *link_error = NULL;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, 0, "{s:s, s?s, s:s, s:o, s:o, s:{s:F, s:o, s:o}}", "target",
                       &target, "success", &success, "family", &family, "inputs", &inputs, "link",
                       &link, "uncertainty", "freedom", &m->freedom, "spread", &spread,
                       "link_error", &link_error) != 0)
        return BAD_DATA(error, "it is damaged: %s", fault.text);
    const int known_family = choice_value(CHOICES(FAMILIES), family);
    if (known_family < 0) return BAD_DATA(error, "its \"family\" is unknown");
    if (!(m->freedom >= 1) || !read_numbers(spread, MODEL_GRID, m->spread) ||
        !read_numbers(link_error, MODEL_GRID, m->curve_error))
        return BAD_DATA(error, "its \"uncertainty\" is damaged");
    m->family = (Family)known_family;
    m->target = arena_print(&m->arena, "%s", target);
    if (success) m->success = arena_print(&m->arena, "%s", success);
    m->input_count = (int64_t)json_array_size(inputs);
    m->inputs = NEW(&m->arena, ModelInput, m->input_count);
    bool valid = m->inputs && m->input_count > 0;
    for (int64_t j = 0; valid && j < m->input_count; j++)
        valid = read_input(json_array_get(inputs, (size_t)j), &m->arena, &m->inputs[j]);
    TRY(arena_check(&m->arena, error));
    return valid ? read_link(link, m, error) : BAD_DATA(error, "its \"inputs\" are damaged");
}

static planted_status parse(Bytes bytes, planted_model *model, planted_error *error) {
    const int64_t mark_size = sizeof BYTE_ORDER_MARK - 1,
                  start = bytes_start_with(bytes, BYTE_ORDER_MARK, mark_size) ? mark_size : 0;
    json_error_t fault = {.text = "it passes the limit of 32 MB"};
    json_t *json = NULL;
    if (bytes.size <= FILE_SIZE_MAX)
        json =
            json_loadb((const char *)bytes.data + start, (size_t)(bytes.size - start), 0, &fault);
    if (!json) return BAD_DATA(error, "it is not a model's JSON, or is truncated: %s", fault.text);
    const planted_status status = read_model(json, model, error);
    json_decref(json);
    return status;
}

static planted_status create_from(Bytes bytes, planted_model **model, planted_error *error) {
    planted_model *made = handle_create(sizeof *made);
    return model_hand_over(made ? parse(bytes, made, error) : NO_MEMORY(error), made, model);
}

planted_status planted_model_load(const char *path, planted_model **model, planted_error *error) {
    if (!path || !model) return BAD_CALL(error, "the path or the pointer for the model is NULL");
    *model = NULL;
    Bytes bytes;
    planted_status status = file_map(path, &bytes, error);
    if (status == PLANTED_OK) status = create_from(bytes, model, error);
    file_unmap(&bytes);
    return error_context(status, error, path);
}

planted_status planted_model_from_bytes(const void *data, int64_t size, planted_model **model,
                                        planted_error *error) {
    if (!model) return BAD_CALL(error, "the pointer for the model is NULL");
    *model = NULL;
    Bytes bytes;
    TRY(buffer_borrow(data, size, &bytes, error));
    return error_context(create_from(bytes, model, error), error, "the buffer");
}
