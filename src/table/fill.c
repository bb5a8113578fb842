/* Copies a table's cells into a design. */
#include "table/design.h"

/* Adjoining columns are copied together. */
static void fill_block(Design *design, int64_t first, int64_t end) {
    const Term *terms = design->terms;
    const int64_t width = design->width;
    for (int64_t left = 0, right = 1; left < width; left = right++) {
        while (right < width && column_adjoins(terms[right - 1].column, terms[right].column))
            right++;
        for (int64_t i = first; i < end; i++) {
            double *out = design->x + i * width + left;
            if (right - left == 1)
                *out = term_value(&terms[left], design->table_rows[i]);
            else
                columns_read(terms[left].column, right - left, design->table_rows[i], out);
        }
    }
}

static void widen_ranges(Design *design, int64_t first, int64_t end) {
    for (int64_t j = 0; j < design->width; j++) {
        const double *x = design->x + j;
        double low = x[first * design->width], high = low;
        for (int64_t i = first + 1; i < end; i++) {
            low = x[i * design->width] < low ? x[i * design->width] : low;
            high = x[i * design->width] > high ? x[i * design->width] : high;
        }
        Term *term = &design->terms[j];
        term->low = first == 0 || low < term->low ? low : term->low;
        term->high = first == 0 || high > term->high ? high : term->high;
    }
}

void design_fill(Design *design) {
    const Term target = {.column = design->target, .level = design->success_level};
    for (int64_t first = 0; first < design->rows; first += BLOCK_ROWS) {
        const int64_t end = smaller(design->rows, first + BLOCK_ROWS);
        fill_block(design, first, end);
        widen_ranges(design, first, end);
        for (int64_t i = first; i < end; i++)
            design->y[i] = term_value(&target, design->table_rows[i]);
    }
}

void design_keep_rows(Design *design, const bool *kept) {
    const int64_t before = design->rows;
    design->rows = 0;
    for (int64_t i = 0; i < before; i++)
        if (kept[i]) design->table_rows[design->rows++] = design->table_rows[i];
    if (design->rows < before) design_fill(design);
}

void design_keep_terms(Design *design, const bool *kept) {
    int64_t width = 0, written = 0;
    for (int64_t j = design->linear_width - 1; j >= 0; j--)
        design->linear_width -= !kept[j];
    for (int64_t j = 0; j < design->width; j++)
        if (kept[j]) design->terms[width++] = design->terms[j];
    for (int64_t i = 0; width < design->width && i < design->rows; i++)
        for (int64_t j = 0; j < design->width; j++)
            if (kept[j]) design->x[written++] = design->x[i * design->width + j];
    design->width = width;
}
