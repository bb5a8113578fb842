#include "support.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

planted_error failure;
void (*before_giving_up)(void);

void describe_failure(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
}

planted_status blame(const char *path, planted_status status) {
    planted_error cause = failure;
    if (status == PLANTED_BAD_DATA) describe_failure("%s: %s", path, cause.message);
    return status;
}

const char **reading_warnings;
int64_t reading_warning_count;

void warn(const char *format, ...) {
    char *text = TAKE(char, sizeof failure.message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof failure.message, format, arguments);
    va_end(arguments);
    reading_warnings = grown(reading_warnings, reading_warning_count, sizeof text);
    reading_warnings[reading_warning_count++] = text;
}

void *must(void *memory) {
    if (memory) return memory;
    fputs("planted: out of memory\n", stderr);
    if (before_giving_up) before_giving_up();
    _Exit(1);
}

void *resized(void *array, size_t count, size_t size) {
    array = must(reallocarray(array, count, size));
    /* Faulting in small pages would take as long as reading a table into them. */
    const size_t lead = (uintptr_t)array % (size_t)getpagesize();
    if (count * size >= 4 << 20)
        madvise((char *)array - lead, lead + malloc_usable_size(array), MADV_HUGEPAGE);
    return array;
}

static struct {
    Kept kind;
    void *object;
} * kept;
static int64_t kept_count;

void *keep(Kept kind, void *object) {
    kept = grown(kept, kept_count, sizeof *kept);
    kept[kept_count].kind = kind;
    return kept[kept_count++].object = must(object);
}

void release(const void *memory) {
    int64_t at = kept_count - 1;
    while (kept[at].object != memory)
        at--;
    free(kept[at].object);
    kept[at].object = NULL;
}

void release_all(void) {
    while (kept_count > 0) {
        void *object = kept[--kept_count].object;
        switch (kept[kept_count].kind) {
        case KEPT_MEMORY: free(object); break;
        case KEPT_ARRAY: planted_array_free(object); break;
        case KEPT_MODEL: planted_model_free(object); break;
        case KEPT_OPTIONS: planted_options_free(object); break;
        case KEPT_PRIOR: planted_prior_free(object); break;
        case KEPT_RECOVERY: planted_recovery_free(object); break;
        case KEPT_RESULT: planted_result_free(object); break;
        case KEPT_TABLE: planted_table_free(object); break;
        }
    }
    free(kept);
    free(reading_warnings);
    kept = NULL;
    reading_warnings = NULL;
    reading_warning_count = 0;
}

void *take(int64_t count, size_t size) {
    return keep(KEPT_MEMORY, calloc((size_t)count + 1, size));
}

char *formatted(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return keep(KEPT_MEMORY, length < 0 ? NULL : text);
}

bool listed(const char *list, const char *word) {
    for (size_t length = strlen(word);; list++) {
        size_t span = strcspn(list, "|");
        if (span == length && strncasecmp(list, word, length) == 0) return true;
        list += span;
        if (!*list) return false;
    }
}

bool ends_in(const char *list, const char *text) {
    for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.'))
        if (listed(list, dot)) return true;
    return false;
}

const char *ending_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}
