#include "tables/selection.h"

#include "tables/cell.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static double whole_text_number(const char *text) {
    char *end = NULL;
    const double number = strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

/* -1 if there is none. */
static int64_t named_column(const Numbers *numbers, const char *name) {
    for (int exact = 1; exact >= 0; exact--)
        for (int64_t j = 0; numbers->names && j < numbers->matrix.columns; j++)
            if ((exact ? strcmp : strcasecmp)(numbers->names[j], name) == 0) return j;
    return -1;
}

/* A column without a name is also called x1, x2, ..., as in a table. */
static planted_status find_column(const Numbers *numbers, const char *name, int64_t *column) {
    const double number = whole_text_number(name + (*name == 'x' && !numbers->names));
    *column = named_column(numbers, name);
    if (*column < 0 && number == floor(number) && number >= 1 &&
        number <= (double)numbers->matrix.columns)
        *column = (int64_t)number - 1;
    return *column >= 0
               ? PLANTED_OK
               : WRONG_DATA(
                     "there is no column '%.60s'; give a name, or a number from 1 to %" PRId64,
                     name, numbers->matrix.columns);
}

static bool mark_values(const Numbers *numbers, double a, double b, bool *marked) {
    bool any = false;
    for (int64_t j = 0; numbers->names && j < numbers->matrix.columns; j++) {
        const double value = cell_read(numbers->names[j]).value;
        if ((value - a) * (b - value) >= 0) marked[j] = any = true;
    }
    return any;
}

static planted_status mark_item(const Numbers *numbers, char *item, bool *marked) {
    char *last = named_column(numbers, item) < 0 ? strchr(item, ':') : NULL;
    if (last) *last++ = 0;
    if (last && mark_values(numbers, whole_text_number(item), whole_text_number(last), marked))
        return PLANTED_OK;
    int64_t from = 0, to = 0;
    TRY(find_column(numbers, item, &from));
    TRY(find_column(numbers, last ? last : item, &to));
    memset(marked + least_of(from, to), true, (size_t)llabs(to - from) + 1);
    return PLANTED_OK;
}

static planted_status mark_list(const Numbers *numbers, const char *list, bool **marked) {
    *marked = TAKE(bool, numbers->matrix.columns);
    for (char *rest = list ? formatted("%s", list) : NULL; rest;) {
        char *item = strsep(&rest, named_column(numbers, rest) < 0 ? "," : "");
        TRY(mark_item(numbers, cell_trim(item, strlen(item)), *marked));
    }
    return PLANTED_OK;
}

planted_status select_columns(const Numbers *numbers, Selection selection, bool *kept) {
    bool *chosen = NULL, *ignored = NULL, any = false;
    TRY(mark_list(numbers, selection.columns, &chosen));
    TRY(mark_list(numbers, selection.ignore, &ignored));
    for (int64_t j = 0; j < numbers->matrix.columns; j++)
        any |= kept[j] = (selection.columns ? chosen[j] : kept[j]) && !ignored[j];
    return any ? PLANTED_OK : WRONG_DATA("no column of numbers is left");
}
