#include "base/spelling.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *before_name, *after_name, *hyphen;
    const char *before_value, *quote, *between_values;
    const char *yes, *no; /* NULL where a switch is a flag of its own, as in --no-center */
} Style;

static const Style styles[] = {
    [PLANTED_SPELL_FLAGS] = {"--", "", "-", " ", "", "|", NULL, NULL},
    [PLANTED_SPELL_PYTHON] = {"", "", "_", "=", "'", "' or '", "True", "False"},
    [PLANTED_SPELL_R] = {"", "", "_", " = ", "\"", "\" or \"", "TRUE", "FALSE"},
    [PLANTED_SPELL_JSON] = {"\"", "\"", "-", ": ", "\"", "\" or \"", "true", "false"},
};

typedef struct {
    const char *start, *end;
} Span;

typedef struct {
    char *text;
    size_t size, length;
} Writer;

static void put_letter(Writer *writer, char letter) {
    if (writer->length + 1 < writer->size) writer->text[writer->length] = letter;
    writer->length++;
}

static void put(Writer *writer, const char *text) {
    while (*text)
        put_letter(writer, *text++);
}

static void put_replacing(Writer *writer, Span span, char letter, const char *replacement) {
    for (const char *c = span.start; c < span.end; c++)
        if (*c == letter)
            put(writer, replacement);
        else
            put_letter(writer, *c);
}

static bool span_is(Span span, const char *text) {
    return (size_t)(span.end - span.start) == strlen(text) &&
           memcmp(span.start, text, strlen(text)) == 0;
}

static void put_mention(Writer *writer, const Style *style, Span words) {
    const char *space = memchr(words.start, ' ', (size_t)(words.end - words.start));
    const Span name = {words.start, space ? space : words.end},
               value = {space ? space + 1 : words.end, words.end};
    const bool is_on = span_is(value, "true"), is_off = span_is(value, "false");
    put(writer, style->before_name);
    if (is_off && !style->no) put(writer, "no-");
    put_replacing(writer, name, '-', style->hyphen);
    put(writer, style->after_name);
    if (!space || ((is_on || is_off) && !style->yes)) return;
    put(writer, style->before_value);
    if (is_on || is_off) {
        put(writer, is_on ? style->yes : style->no);
        return;
    }
    put(writer, style->quote);
    put_replacing(writer, value, '|', style->between_values);
    put(writer, style->quote);
}

size_t spell(planted_spelling spelling, const char *marked, char *text, size_t size) {
    Writer writer = {text, size, 0};
    while (*marked) {
        if (strncmp(marked, MENTION_OPENS, strlen(MENTION_OPENS)) != 0) {
            put_letter(&writer, *marked++);
            continue;
        }
        const char *start = marked + strlen(MENTION_OPENS), *end = strstr(start, MENTION_CLOSES);
        if (!end) break; /* the message was cut short inside a mention */
        put_mention(&writer, &styles[spelling], (Span){start, end});
        marked = end + strlen(MENTION_CLOSES);
    }
    if (size) text[writer.length < size ? writer.length : size - 1] = 0;
    return writer.length;
}

planted_status spell_error(planted_spelling spelling, planted_status status, planted_error *error) {
    if (status != PLANTED_OK && error) {
        const planted_error marked = *error;
        spell(spelling, marked.message, error->message, sizeof error->message);
    }
    return status;
}
