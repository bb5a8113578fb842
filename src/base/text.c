#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

double text_number(const char *text, const char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *stop = NULL;
    double value = strtod_l(text, &stop, plain);
    freelocale(plain);
    *end = stop;
    return value;
}

NumberText number_text(double value) {
    NumberText digits;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), callers = uselocale(plain);
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
        if (strtod(digits.text, NULL) == value) break;
    }
    uselocale(callers);
    freelocale(plain);
    return digits;
}

int text_choice(const char *choices, const char *word) {
    for (int position = 0;; position++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && strncmp(choices, word, length) == 0) return position;
        if (!choices[length]) return -1;
        choices += length + 1;
    }
}

char **text_split(Arena *arena, const char *list, int *count) {
    *count = 1;
    for (const char *c = list; *c; c++)
        *count += *c == ',';
    char **words = NEW(arena, char *, *count), *rest = arena_print(arena, "%s", list);
    if (!words || !rest) return NULL;
    for (int i = 0; rest; i++) {
        char *word = strsep(&rest, ",");
        word += strspn(word, " ");
        for (size_t end = strlen(word); end > 0 && word[end - 1] == ' '; end--)
            word[end - 1] = 0;
        words[i] = word;
    }
    return words;
}

static int folded(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* The caller frees it. NULL if the text is not UTF-8. */
static char *unicode_folded(const char *text) {
    utf8proc_uint8_t *out = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text, 0, &out,
                 UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD |
                     UTF8PROC_IGNORE | UTF8PROC_LUMP);
    return (char *)out;
}

char *text_folded(Arena *arena, const char *text) {
    char *plain = unicode_folded(text);
    const char *start = plain ? plain + strspn(plain, " ") : text;
    size_t length = strlen(start);
    while (length > 0 && start[length - 1] == ' ')
        length--;
    char *copy = arena_print(arena, "%.*s", (int)length, start);
    free(plain);
    return copy;
}

static bool is_ascii(const char *text) {
    while ((signed char)*text > 0)
        text++;
    return !*text;
}

static bool ascii_alike(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " _\t\r\n");
        b += strspn(b, " _\t\r\n");
        if (folded(*a) != folded(*b)) return false;
        if (!*a) return true;
    }
}

bool text_alike(const char *a, const char *b) {
    if (is_ascii(a) && is_ascii(b)) return ascii_alike(a, b);
    char *left = unicode_folded(a), *right = unicode_folded(b);
    const bool alike = ascii_alike(left ? left : a, right ? right : b);
    free(left);
    free(right);
    return alike;
}

bool text_ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcasecmp(text + length - tail, ending) == 0;
}

NumberText p_value_text(double p_value, double floor) {
    NumberText out;
    snprintf(out.text, sizeof out.text, p_value < floor ? "p < %.2g" : "p = %.2g",
             fmax(p_value, floor));
    return out;
}

int text_count_or_auto(const char *text, int most) {
    const char *end = NULL;
    if (text_is(text, "auto")) return 0;
    const double count = text_number(text, &end);
    return *end == '\0' && count >= 1 && count <= most && count == floor(count) ? (int)count : -1;
}
