/* Reading short texts: numbers, lists and names. */
#ifndef PLANTED_BASE_TEXT_H
#define PLANTED_BASE_TEXT_H

#include "base/arena.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline bool text_is(const char *a, const char *b) {
    return a && strcmp(a, b) == 0;
}

/* strtod, whatever the process's locale. */
double text_number(const char *text, const char **end);

typedef struct {
    char text[32];
} NumberText;

/* The fewest digits, from 15, that `text_number` reads back exactly. */
NumberText number_text(double value);

/* As in "p = 0.03", or below the floor "p < 0.002". */
NumberText p_value_text(double p_value, double floor);

/* The position of `word` in a list such as "a|b|c", or -1. */
int text_choice(const char *choices, const char *word);

/* Splits at commas and trims spaces. NULL if memory runs out. */
char **text_split(Arena *arena, const char *list, int *count);

/* The same for texts that differ only in letter case, Unicode form, or spaces at their ends. NULL
 * if memory runs out. */
char *text_folded(Arena *arena, const char *text);

/* Whether two names differ only in letter case, Unicode form and spacing. */
bool text_alike(const char *a, const char *b);

bool text_ends_with(const char *text, const char *ending);

/* 0 for "auto", a whole number from 1 to `most`, or else -1. */
int text_count_or_auto(const char *text, int most);

#endif
