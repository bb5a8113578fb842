#include "base/result.h"

#include "base/numbers.h"
#include "base/text.h"

struct ResultEntry {
    ResultEntry *next;
    const char *key;
    planted_kind kind;
    double number;
    const char *text;
    planted_matrix matrix;
    const char **texts;
    int64_t text_count, text_capacity;
};

static ResultEntry *entry_for(planted_result *result, const char *key, planted_kind kind) {
    ResultEntry **slot = &result->first;
    while (*slot && !text_is((*slot)->key, key))
        slot = &(*slot)->next;
    if (!*slot) *slot = NEW(&result->arena, ResultEntry, 1);
    if (!*slot) return NULL;
    (*slot)->key = key;
    (*slot)->kind = kind;
    return *slot;
}

void result_number(planted_result *result, const char *key, double value) {
    ResultEntry *entry = entry_for(result, key, PLANTED_NUMBER);
    if (entry) entry->number = value;
}

void result_text(planted_result *result, const char *key, const char *text) {
    ResultEntry *entry = entry_for(result, key, PLANTED_TEXT);
    if (entry) entry->text = arena_print(&result->arena, "%s", text);
}

void result_list(planted_result *result, const char *key) {
    entry_for(result, key, PLANTED_TEXTS);
}

void result_append(planted_result *result, const char *key, const char *format, ...) {
    ResultEntry *entry = entry_for(result, key, PLANTED_TEXTS);
    if (!entry) return;
    if (entry->text_count == entry->text_capacity) {
        int64_t capacity = 2 * entry->text_capacity + 8;
        const char **texts = NEW(&result->arena, const char *, capacity);
        if (!texts) return;
        if (entry->texts) COPY(texts, entry->texts, entry->text_count);
        entry->texts = texts;
        entry->text_capacity = capacity;
    }
    va_list arguments;
    va_start(arguments, format);
    entry->texts[entry->text_count++] = arena_vprint(&result->arena, format, arguments);
    va_end(arguments);
}

static void *new_storage(planted_result *result, const char *key, planted_kind kind,
                         planted_type type, int64_t rows, int64_t columns) {
    ResultEntry *entry = entry_for(result, key, kind);
    size_t size = type == PLANTED_FLOAT32 ? sizeof(float) : sizeof(double);
    void *data = entry ? arena_take(&result->arena, rows, (size_t)columns * size) : NULL;
    if (data) entry->matrix = (planted_matrix){data, type, rows, columns, columns, 1, false};
    return data;
}

void *result_new_matrix(planted_result *result, const char *key, planted_type type, int64_t rows,
                        int64_t columns) {
    return new_storage(result, key, PLANTED_MATRIX, type, rows, columns);
}

double *result_new_vector(planted_result *result, const char *key, int64_t count) {
    return new_storage(result, key, PLANTED_VECTOR, PLANTED_FLOAT64, 1, count);
}

void result_vector(planted_result *result, const char *key, const double *values, int64_t count) {
    double *copy = result_new_vector(result, key, count);
    if (copy && count > 0) COPY(copy, values, count);
}

static const ResultEntry *find(const planted_result *result, const char *key) {
    static const ResultEntry absent = {.kind = PLANTED_ABSENT};
    for (const ResultEntry *entry = result->first; entry; entry = entry->next)
        if (text_is(key, entry->key)) return entry;
    return &absent;
}

const char *planted_result_key(const planted_result *result, int position) {
    for (const ResultEntry *entry = result->first; entry; entry = entry->next)
        if (position-- == 0) return entry->key;
    return NULL;
}

planted_kind planted_result_kind(const planted_result *result, const char *key) {
    return find(result, key)->kind;
}

double planted_result_number(const planted_result *result, const char *key) {
    const ResultEntry *entry = find(result, key);
    return entry->kind == PLANTED_NUMBER ? entry->number : NAN;
}

const char *planted_result_text(const planted_result *result, const char *key) {
    return find(result, key)->text;
}

const double *planted_result_vector(const planted_result *result, const char *key, int64_t *count) {
    const ResultEntry *entry = find(result, key);
    bool is_vector = entry->kind == PLANTED_VECTOR;
    if (count) *count = is_vector ? entry->matrix.columns : 0;
    return is_vector ? entry->matrix.data : NULL;
}

const char *const *planted_result_texts(const planted_result *result, const char *key,
                                        int64_t *count) {
    const ResultEntry *entry = find(result, key);
    if (count) *count = entry->text_count;
    return entry->texts;
}

planted_matrix planted_result_matrix(const planted_result *result, const char *key) {
    return find(result, key)->matrix;
}

void planted_result_free(planted_result *result) {
    handle_free(result);
}
