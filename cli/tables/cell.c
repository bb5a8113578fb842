#include "tables/cell.h"

#include "tables/decimal.h"

#include <math.h>
#include <stdlib.h>

#define NO_BREAK_SPACE "\xC2\xA0"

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
    char plain[LENGTH_MAX + 2 + SLACK] = "", *out = plain, separator = 0, mark = 0;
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
    if (*text || !decimal_read(plain, cell)) return false;
    if (percent) cell->value /= 100;
    cell->mark = (char)(mark ? mark : separator == '.' ? ',' : separator == ',' ? '.' : 0);
    cell->ambiguous &= !separator;
    return true;
}

Cell cell_read(const char *text) {
    Cell cell;
    if (decimal_read(text, &cell) || read_dressed(text, &cell)) return cell;
    if (listed("inf|+inf|-inf|infinity|-infinity", text))
        return (Cell){.kind = CELL_NUMBER, .value = *text == '-' ? -INFINITY : INFINITY};
    return (Cell){.kind = listed("|NA|N/A|NaN|-nan|#N/A|<NA>|null|\\N", text) ? CELL_MISSING
                                                                              : CELL_WORD,
                  .value = NAN};
}

bool cell_is_limit(const char *word) {
    if (!skip(&word, "<=|>=|<|>|\xE2\x89\xA4|\xE2\x89\xA5")) return false;
    skip(&word, SPACES);
    return cell_read(word).kind == CELL_NUMBER;
}

bool cell_may_be_missing(const char *word) {
    return listed(
        "none|nil|missing|n.a.|.|?|-|--|\xE2\x80\x93|\xE2\x80\x94|#DIV/0!|#NULL!|#NUM!|#VALUE!",
        word);
}
