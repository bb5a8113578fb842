/* The settings of a cell. */
#include "base/text.h"
#include "sweep/sweep.h"

int sweep_key(const Sweep *sweep, const char *name) {
    for (int k = 0; k < sweep->key_count; k++)
        if (text_is(name, sweep->keys[k])) return k;
    return -1;
}

const char *cell_value(const Sweep *sweep, const Cell *cell, const char *name) {
    const int key = sweep_key(sweep, name);
    return key < 0 ? NULL : cell->values[key];
}

double cell_number(const Sweep *sweep, const Cell *cell, const char *name, double otherwise) {
    const char *text = cell_value(sweep, cell, name), *end = NULL;
    const double number = text ? text_number(text, &end) : otherwise;
    return text && (end == text || *end) ? NAN : number;
}

const char *cell_name(const Sweep *sweep, const Cell *cell) {
    const char *name = "";
    if (cell_value(sweep, cell, "label") && sweep->varying_count == sweep->case_keys)
        return cell_value(sweep, cell, "label");
    for (int k = 0; name && k < sweep->varying_count; k++)
        if (cell->values[k])
            name = arena_print(sweep->job->scratch, "%s%s%s = %.40s", name, *name ? ", " : "",
                               sweep->keys[k], cell->values[k]);
    return name && *name ? name : "\"fixed\"";
}
