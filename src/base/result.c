#include "base/result.h"

#include "base/numbers.h"
#include "base/text.h"

struct ResultEntry {
    ResultEntry *next;
    const planted_key_info *key;
    planted_kind kind;
    double number;
    const char *text;
    planted_matrix matrix;
    const char **texts;
    int64_t text_count, text_capacity;
};

const NumberKey seconds_key = {
    {"seconds", "The job's time, without reading and writing", KIND_Number, false}};
const TextsKey warnings_key = {
    {"warnings", "What the job noticed about the data or the result", KIND_Texts, false}};

static ResultEntry *entry_for(planted_result *result, const planted_key_info *key) {
    ResultEntry **slot = &result->first;
    while (*slot && !text_is((*slot)->key->name, key->name))
        slot = &(*slot)->next;
    if (!*slot) *slot = NEW(&result->arena, ResultEntry, 1);
    if (!*slot) return NULL;
    (*slot)->key = key;
    (*slot)->kind = key->kind;
    return *slot;
}

void result_number(planted_result *result, const NumberKey *key, double value) {
    ResultEntry *entry = entry_for(result, &key->info);
    if (entry) entry->number = value;
}

void result_text(planted_result *result, const TextKey *key, const char *text) {
    ResultEntry *entry = entry_for(result, &key->info);
    if (entry && text) entry->text = arena_print(&result->arena, "%s", text);
}

void result_list(planted_result *result, const TextsKey *key) {
    entry_for(result, &key->info);
}

void result_append(planted_result *result, const TextsKey *key, const char *format, ...) {
    ResultEntry *entry = entry_for(result, &key->info);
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

static const char *spelt(Arena *arena, planted_spelling spelling, const char *marked) {
    if (!marked || !strstr(marked, MENTION_OPENS)) return marked;
    const size_t size = spell(spelling, marked, NULL, 0) + 1;
    char *text = NEW(arena, char, (int64_t)size);
    if (text) spell(spelling, marked, text, size);
    return text;
}

void result_spell(planted_result *result, planted_spelling spelling) {
    for (ResultEntry *entry = result->first; entry; entry = entry->next) {
        entry->text = spelt(&result->arena, spelling, entry->text);
        for (int64_t i = 0; i < entry->text_count; i++)
            entry->texts[i] = spelt(&result->arena, spelling, entry->texts[i]);
    }
}

void result_withhold(planted_result *result, const VectorKey *key) {
    ResultEntry *entry = entry_for(result, &key->info);
    if (!entry) return;
    entry->kind = PLANTED_NUMBER;
    entry->number = NAN;
}

static void *new_storage(planted_result *result, const planted_key_info *key, planted_type type,
                         int64_t rows, int64_t columns) {
    ResultEntry *entry = entry_for(result, key);
    size_t size = type == PLANTED_FLOAT32 ? sizeof(float) : sizeof(double);
    void *data = entry ? arena_take(&result->arena, rows, (size_t)columns * size) : NULL;
    if (data) entry->matrix = (planted_matrix){data, type, rows, columns, columns, 1, false};
    return data;
}

void *result_new_matrix(planted_result *result, const MatrixKey *key, planted_type type,
                        int64_t rows, int64_t columns) {
    return new_storage(result, &key->info, type, rows, columns);
}

double *result_new_vector(planted_result *result, const VectorKey *key, int64_t count) {
    return new_storage(result, &key->info, PLANTED_FLOAT64, 1, count);
}

void result_vector(planted_result *result, const VectorKey *key, const double *values,
                   int64_t count) {
    double *copy = result_new_vector(result, key, count);
    if (copy && count > 0) COPY(copy, values, count);
}

static const ResultEntry *find(const planted_result *result, const char *key) {
    static const ResultEntry absent = {.kind = PLANTED_ABSENT};
    for (const ResultEntry *entry = result->first; entry; entry = entry->next)
        if (text_is(key, entry->key->name)) return entry;
    return &absent;
}

const char *planted_result_key(const planted_result *result, int position) {
    for (const ResultEntry *entry = result->first; entry; entry = entry->next)
        if (position-- == 0) return entry->key->name;
    return NULL;
}

int planted_result_has(const planted_result *result, const char *key) {
    return find(result, key)->kind != PLANTED_ABSENT;
}

const planted_key_info *planted_result_describe(const planted_result *result, const char *key) {
    return find(result, key)->key;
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
