#include "tables/cell.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>

#define NO_BREAK_SPACE "\xC2\xA0"

char *cell_trim(char *text, size_t length) {
    char *end = text + length;
    while (text < end &&
           (*text == ' ' || *text == '\t' || (text[0] == '\xC2' && text[1] == '\xA0')))
        text += *text == '\xC2' ? 2 : 1;
    while (end > text && (end[-1] == ' ' || end[-1] == '\t' ||
                          (end[-1] == '\xA0' && end - 1 > text && end[-2] == '\xC2')))
        end -= end[-1] == '\xA0' ? 2 : 1;
    *end = 0;
    return text;
}

/* Steps over the first of the prefixes, as in "a|b", that the text starts with. */
static bool skip(const char **text, const char *prefixes) {
    for (;; prefixes++) {
        size_t length = strcspn(prefixes, "|");
        if (**text == *prefixes && strncmp(*text, prefixes, length) == 0) {
            *text += length;
            return true;
        }
        prefixes += length;
        if (!*prefixes) return false;
    }
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static int digit_run(const char *text) {
    int count = 0;
    while (is_digit(text[count]))
        count++;
    return count;
}

/* A plain decimal of up to 15 digits is one exact division (Clinger). The rest go to strtod. */
static bool read_plain(const char *text, Cell *cell) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *first = text + (*text == '-'), *at = first, *point = NULL;
    uint64_t digits = 0;
    for (; is_digit(*at) || (*at == '.' && !point); at++) {
        if (*at == '.')
            point = at;
        else
            digits = 10 * digits + (uint64_t)(*at - '0');
    }
    ptrdiff_t count = at - first - (point != NULL), decimals = point ? at - point - 1 : 0;
    if (count == 0 || (*at && *at != 'e' && *at != 'E')) return false;
    *cell = (Cell){CELL_NUMBER, 0, point ? '.' : 0,
                   decimals == 3 && !*at && count > 3 && count <= 6 && *first != '0'};
    if (!*at && count <= 15) {
        cell->value = (first == text ? 1 : -1) * ((double)digits / powers[decimals]);
        return true;
    }
    char *end = NULL;
    cell->value = strtod(text, &end);
    return !*end;
}

#define CURRENCIES "$|\xE2\x82\xAC|\xC2\xA3|\xC2\xA5"
#define MINUS_SIGNS "-|\xE2\x88\x92"
#define SPACES " |" NO_BREAK_SPACE "|\xE2\x80\xAF"

/* Copies the whole part without its separators. A lone point or comma is left for a decimal mark.
 */
static const char *copy_whole_part(const char *at, char **out, char *separator) {
    int leading = digit_run(at);
    bool may_group = leading >= 1 && leading <= 3 && *at != '0';
    for (int run = leading;; run = 3) {
        memcpy(*out, at, (size_t)run);
        *out += run;
        const char *next = at += run;
        if (!may_group || !skip(&next, ".|,|'|\xE2\x80\x99|" SPACES) || digit_run(next) != 3)
            return at;
        bool is_mark = *at == '.' || *at == ',';
        if (*separator ? *at != *separator : is_mark && next[3] != '.' && next[3] != ',') return at;
        *separator = *at;
        at = next;
    }
}

static bool read_dressed(const char *text, Cell *cell) {
    enum { LENGTH_MAX = 64 };
    char plain[LENGTH_MAX + 2], *out = plain, separator = 0, mark = 0;
    if (strlen(text) > LENGTH_MAX) return false;
    bool negative = !skip(&text, "+") && skip(&text, MINUS_SIGNS);
    if (skip(&text, CURRENCIES)) skip(&text, SPACES);
    if (negative || skip(&text, MINUS_SIGNS)) *out++ = '-';
    text = copy_whole_part(text, &out, &separator);
    if ((*text == '.' || *text == ',') && *text != separator) {
        mark = *text++;
        *out++ = '.';
    }
    while (*text && strchr("0123456789eE+-", *text))
        *out++ = *text++;
    *out = 0;
    skip(&text, SPACES);
    bool percent = skip(&text, "%");
    skip(&text, CURRENCIES);
    if (*text || !read_plain(plain, cell)) return false;
    if (percent) cell->value /= 100;
    cell->mark = (char)(mark ? mark : separator == '.' ? ',' : separator == ',' ? '.' : 0);
    cell->ambiguous &= !separator;
    return true;
}

Cell cell_read(const char *text) {
    Cell cell;
    if (read_plain(text, &cell) || read_dressed(text, &cell)) return cell;
    if (listed("inf|+inf|-inf|infinity|-infinity", text))
        return (Cell){.kind = CELL_NUMBER, .value = *text == '-' ? -INFINITY : INFINITY};
    return (Cell){.kind = listed("|NA|N/A|NaN|-nan|#N/A|<NA>|null|\\N", text) ? CELL_MISSING
                                                                              : CELL_WORD,
                  .value = NAN};
}

bool cell_may_be_missing(const char *word) {
    return listed(
        "none|nil|missing|n.a.|.|?|-|--|\xE2\x80\x93|\xE2\x80\x94|#DIV/0!|#NULL!|#NUM!|#VALUE!",
        word);
}
