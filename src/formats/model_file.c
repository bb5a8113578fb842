/* Single-index models as JSON. docs/formats.md describes the fields. */
#include "formats/encoding.h"
#include "regression/model/model.h"

#include <jansson.h>
#include <stdlib.h>

#define FORMAT_NAME "planted index model"
enum { FORMAT_VERSION = 2, FILE_SIZE_MAX = 32 << 20 };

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
    const Logarithm l = input->logarithm;
    if (l.shift != 0)
        return json_pack("{s:s, s:{s:f, s:f}, s:f, s:f, s:[ff]}", "name", input->name, "logarithm",
                         "edge", l.edge, "shift", l.shift, "center", input->center, "slope",
                         input->slope, "range", input->low, input->high);
    if (input->level_count == 0)
        return json_pack("{s:s, s:f, s:f, s:[ff]}", "name", input->name, "center", input->center,
                         "slope", input->slope, "range", input->low, input->high);
    json_t *levels = json_array();
    for (int32_t k = 0; k < input->level_count; k++)
        levels = json_appended(levels, json_string(input->levels[k]));
    return json_pack("{s:s, s:o, s:o}", "name", input->name, "levels", levels, "effects",
                     json_numbers(input->effects, input->level_count));
}

/* A line is the named link that every release reads as one. */
static json_t *json_link(const ModelTerm *term) {
    Curve curve = term->curve;
    const char *name = curve.is_line ? "linear" : term->link_text ? term->link_text : "spline";
    if (curve.is_line) curve.coefficients[CURVE_STRETCH] = 1;
    json_t *coefficients = json_numbers(curve.coefficients, curve_size(&curve));
    if (!curve_is_spline(&curve) || term->curve.levels_off)
        return json_pack("{s:s, s:I, s:[ff], s:o}", "name", name, "dim", (json_int_t)term->link_dim,
                         "range", curve.low, curve.high, "coefficients", coefficients);
    return json_pack("{s:s, s:I, s:[ff], s:o, s:[ff]}", "name", name, "dim",
                     (json_int_t)term->link_dim, "range", curve.low, curve.high, "coefficients",
                     coefficients, "straight_tails", term->curve.seen_low, term->curve.seen_high);
}

static json_t *json_term(const ModelTerm *term) {
    json_t *inputs = json_array();
    for (int64_t j = 0; j < term->input_count; j++)
        inputs = json_appended(inputs, json_input(&term->inputs[j]));
    return term->has_link ? json_pack("{s:o, s:o}", "inputs", inputs, "link", json_link(term))
                          : json_pack("{s:o}", "inputs", inputs);
}

/* Adds the fields of `more`, and takes it over. */
static json_t *json_joined(json_t *object, json_t *more) {
    const bool failed = json_object_update(object, more) != 0;
    json_decref(more);
    if (failed) json_decref(object);
    return failed ? NULL : object;
}

static json_t *json_uncertainty(const planted_model *m) {
    json_t *json = json_pack("{s:f, s:o, s:o}", "freedom", m->freedom, "spread",
                             json_numbers(m->spread, MODEL_GRID), "link_error",
                             json_numbers(m->curve_error, MODEL_GRID));
    if (mean_of(m->bias, MODEL_GRID) > 0)
        json =
            json_joined(json, json_pack("{s:o}", "link_bias", json_numbers(m->bias, MODEL_GRID)));
    if (m->has_no_intervals) json = json_joined(json, json_pack("{s:b}", "withheld", 1));
    if (!m->covariance) return json;
    const int64_t size = model_size(m);
    json_t *rows = json_array();
    for (int64_t i = 0; i < size; i++)
        rows = json_appended(rows, json_numbers(m->covariance + i * size, i + 1));
    return json_joined(json, json_pack("{s:o}", "covariance", rows));
}

static json_t *json_terms(const planted_model *m) {
    if (!model_is_extended(m)) return json_term(m->terms);
    json_t *terms = json_array();
    for (int64_t t = 0; t < m->term_count; t++)
        terms = json_appended(terms, json_term(m->terms + t));
    return json_pack("{s:o}", "terms", terms);
}

static json_t *json_model(const planted_model *m) {
    json_t *json = json_pack("{s:s, s:i, s:s, s:s*, s:s}", "format", FORMAT_NAME, "version",
                             model_is_extended(m) ? FORMAT_VERSION : 1, "target", m->target,
                             "success", m->success, "family", family_name(m->family));
    return json_joined(json_joined(json, json_terms(m)),
                       json_pack("{s:o}", "uncertainty", json_uncertainty(m)));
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
        return json_unpack(json, "{s:F, s:F, s:[FF], s?{s:F, s:F}}", "center", &input->center,
                           "slope", &input->slope, "range", &input->low, &input->high, "logarithm",
                           "edge", &input->logarithm.edge, "shift", &input->logarithm.shift) == 0;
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

static planted_status read_link(json_t *json, planted_model *m, ModelTerm *term,
                                planted_error *error) {
    const char *name = NULL;
    json_t *coefficients = NULL, *tails = NULL;
    Curve *curve = &term->curve;
    double dim = 0;
    bool valid = json_unpack(json, "{s:s, s:F, s:[FF], s:o, s?o}", "name", &name, "dim", &dim,
                             "range", &curve->low, &curve->high, "coefficients", &coefficients,
                             "straight_tails", &tails) == 0;
    const int64_t count = (int64_t)json_array_size(coefficients);
    double seen[] = {curve->low, curve->high};
    valid = valid && fabs(dim) < STORED_COUNT_MAX && curve->high - curve->low > RANGE_MIN &&
            isfinite(curve->high - curve->low) && count >= BAND &&
            count <= (text_is(name, "spline") ? BAND_SIZE_MAX : BAND);
    if (!valid || !read_numbers(coefficients, count, curve->coefficients) ||
        (tails &&
         !(read_numbers(tails, 2, seen) && seen[0] <= curve->low && seen[1] >= curve->high)))
        return BAD_DATA(error, "its \"link\" is damaged");
    curve->segments = (int)count - SPLINE_DEGREE;
    term->curve.seen_low = seen[0];
    term->curve.seen_high = seen[1];
    term->curve.levels_off = text_is(name, "spline") && !tails;
    if (text_is(name, "spline")) return PLANTED_OK;
    curve->link = &term->link;
    planted_status status = model_set_link(m, term, name, (int64_t)dim, error);
    return status == PLANTED_BAD_CALL ? PLANTED_BAD_DATA : status;
}

static planted_status read_term(const json_t *json, planted_model *m, ModelTerm *term,
                                planted_error *error) {
    const json_t *inputs = json_object_get(json, "inputs");
    json_t *link = json_object_get(json, "link");
    term->input_count = (int64_t)json_array_size(inputs);
    term->inputs = NEW(&m->arena, ModelInput, term->input_count);
    bool valid = term->inputs && term->input_count > 0;
    for (int64_t j = 0; valid && j < term->input_count; j++) {
        valid = read_input(json_array_get(inputs, (size_t)j), &m->arena, &term->inputs[j]);
        m->has_logarithms |= term->inputs[j].logarithm.shift != 0;
    }
    TRY(arena_check(&m->arena, error));
    if (!valid) return BAD_DATA(error, "its \"inputs\" are damaged");
    term->has_link |= link != NULL;
    return term->has_link ? read_link(link, m, term, error) : PLANTED_OK;
}

/* The rows are those of the lower triangle, so the file's size bounds the matrix's. */
static bool read_covariance(const json_t *rows, planted_model *m) {
    const int64_t size = model_size(m);
    bool valid = (int64_t)json_array_size(rows) == size;
    for (int64_t i = 0; valid && i < size; i++)
        valid = (int64_t)json_array_size(json_array_get(rows, (size_t)i)) == i + 1;
    m->covariance = valid ? NEW(&m->arena, double, size *size) : NULL;
    for (int64_t i = 0; m->covariance && i < size; i++) {
        valid &= read_numbers(json_array_get(rows, (size_t)i), i + 1, m->covariance + i * size);
        for (int64_t j = 0; j < i; j++)
            m->covariance[j * size + i] = m->covariance[i * size + j];
    }
    return valid;
}

static planted_status read_uncertainty(json_t *json, planted_model *m, planted_error *error) {
    json_t *spread = NULL, *link_error = NULL, *covariance = NULL, *bias = NULL;
    int withheld = 0;
    const bool valid = json_unpack(json, "{s:F, s:o, s:o, s?o, s?o, s?b}", "freedom", &m->freedom,
                                   "spread", &spread, "link_error", &link_error, "covariance",
                                   &covariance, "link_bias", &bias, "withheld", &withheld) == 0 &&
                       m->freedom >= 1 && read_numbers(spread, MODEL_GRID, m->spread) &&
                       read_numbers(link_error, MODEL_GRID, m->curve_error) &&
                       (!bias || read_numbers(bias, MODEL_GRID, m->bias)) &&
                       (!covariance || read_covariance(covariance, m));
    m->has_no_intervals = withheld;
    TRY(arena_check(&m->arena, error));
    return valid ? PLANTED_OK : BAD_DATA(error, "its \"uncertainty\" is damaged");
}

static planted_status read_model(json_t *json, planted_model *m, planted_error *error) {
    if (!text_is(json_string_value(json_object_get(json, "format")), FORMAT_NAME))
        return BAD_DATA(error, "it is not a model written by planted index --out");
    const double version = json_number_value(json_object_get(json, "version"));
    if (version < 1 || version != floor(version))
        return BAD_DATA(error, "its \"version\" is missing or damaged");
    if (version > FORMAT_VERSION)
        return BAD_DATA(error,
                        "it has format version %.0f, and this release reads up to version %d; "
                        "upgrade planted",
                        version, FORMAT_VERSION);
    const char *target = NULL, *success = NULL, *family = NULL;
    json_t *uncertainty = NULL, *terms = json_object_get(json, "terms");
    json_error_t fault;
    if (json_unpack_ex(json, &fault, 0, "{s:s, s?s, s:s, s:o}", "target", &target, "success",
                       &success, "family", &family, "uncertainty", &uncertainty) != 0)
        return BAD_DATA(error, "it is damaged: %s", fault.text);
    const int known_family = choice_value(CHOICES(FAMILIES), family);
    if (known_family < 0) return BAD_DATA(error, "its \"family\" is unknown");
    m->family = (Family)known_family;
    m->target = arena_print(&m->arena, "%s", target);
    if (success) m->success = arena_print(&m->arena, "%s", success);
    const int64_t count = version == 1 ? 1 : (int64_t)json_array_size(terms);
    if (count < 1 || count > MODEL_TERMS_MAX) return BAD_DATA(error, "its \"terms\" are damaged");
    TRY(model_begin(m, count, error));
    for (int64_t t = 0; t < count; t++)
        TRY(read_term(version == 1 ? json : json_array_get(terms, (size_t)t), m, m->terms + t,
                      error));
    return read_uncertainty(uncertainty, m, error);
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
