/* Single-index models as JSON. docs/formats.md describes the fields. */
#include "base/file.h"
#include "regression/model.h"

#include <jansson.h>

#define FORMAT_NAME "planted index model"
enum { FORMAT_VERSION = 1, FILE_SIZE_MAX = 32 << 20 };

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
        json_numbers(m->curve.coefficients, m->curve.segments + 3), "uncertainty", "freedom",
        m->freedom, "spread", json_numbers(m->spread, MODEL_GRID), "link_error",
        json_numbers(m->curve_error, MODEL_GRID));
}

static void write_json(FILE *stream, const void *json) {
    json_dumpf(json, stream, JSON_INDENT(1));
    fputc('\n', stream);
}

planted_status planted_model_save(const planted_model *model, const char *path,
                                  planted_error *error) {
    if (!model) return BAD_CALL(error, "the model is NULL");
    json_t *json = json_model(model);
    if (!json)
        return BAD_DATA(error, "the model cannot be written: a name is not UTF-8, a number "
                               "overflows, or memory ran out");
    planted_status status = file_replace(path, write_json, json, error);
    json_decref(json);
    return status;
}

static bool read_numbers(const json_t *list, int64_t count, double *values) {
    bool sound = (int64_t)json_array_size(list) == count;
    for (int64_t i = 0; sound && i < count; i++) {
        sound = json_is_number(json_array_get(list, (size_t)i));
        values[i] = json_number_value(json_array_get(list, (size_t)i));
    }
    return sound;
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
    bool sound = json_unpack(json, "{s:s, s:F, s:[FF], s:o}", "name", &name, "dim", &dim, "range",
                             &m->curve.low, &m->curve.high, "coefficients", &coefficients) == 0;
    const int64_t count = (int64_t)json_array_size(coefficients);
    sound = sound && fabs(dim) < 1e15 && m->curve.high - m->curve.low > 1e-200 &&
            isfinite(m->curve.high - m->curve.low) && count >= BAND &&
            count <= (text_is(name, "spline") ? BAND_SIZE_MAX : BAND);
    if (!sound || !read_numbers(coefficients, count, m->curve.coefficients))
        return BAD_DATA(error, "its \"link\" is damaged");
    m->curve.segments = (int)count - 3;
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
    bool sound = m->inputs && m->input_count > 0;
    for (int64_t j = 0; sound && j < m->input_count; j++)
        sound = read_input(json_array_get(inputs, (size_t)j), &m->arena, &m->inputs[j]);
    TRY(arena_check(&m->arena, error));
    return sound ? read_link(link, m, error) : BAD_DATA(error, "its \"inputs\" are damaged");
}

static planted_status load(const char *path, planted_model *model, planted_error *error) {
    Bytes bytes;
    json_error_t fault = {.text = "it passes the limit of 32 MB"};
    TRY(file_map(path, &bytes, error));
    const size_t mark = bytes.size >= 3 && memcmp(bytes.data, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    json_t *json = bytes.size <= FILE_SIZE_MAX ? json_loadb((const char *)bytes.data + mark,
                                                            (size_t)bytes.size - mark, 0, &fault)
                                               : NULL;
    file_unmap(&bytes);
    planted_status status =
        json ? read_model(json, model, error)
             : BAD_DATA(error, "it is not a model's JSON, or is truncated: %s", fault.text);
    json_decref(json);
    return status;
}

planted_status planted_model_load(const char *path, planted_model **model, planted_error *error) {
    if (!path || !model) return BAD_CALL(error, "the path or the pointer for the model is NULL");
    planted_model *made = handle_create(sizeof *made);
    const planted_status status = made ? load(path, made, error) : NO_MEMORY(error);
    return model_hand_over(error_context(status, error, path), made, model);
}
