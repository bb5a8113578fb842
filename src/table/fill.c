/* Copies a table's cells into a design. */
#include "base/stripes.h"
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

typedef struct {
    double low, high;
} Range;

static Range join(Range a, Range b) {
    return (Range){b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
}

static void widen_ranges(const Design *design, int64_t first, int64_t end, Range *ranges) {
    for (int64_t j = 0; j < design->width; j++) {
        const double *x = design->x + j;
        Range range = ranges[j];
        for (int64_t i = first; i < end; i++)
            range = join(range, (Range){x[i * design->width], x[i * design->width]});
        ranges[j] = range;
    }
}

typedef struct {
    Design *design;
    Range *ranges; /* of each term in each stripe */
} Filling;

static void fill_stripe(void *context, Stripe stripe) {
    const Filling *f = context;
    Design *design = f->design;
    const Term target = {.column = design->target, .level = design->success_level};
    const int64_t last = stripe.first + stripe.count;
    Range *ranges = f->ranges + stripe.number * design->width;
    for (int64_t j = 0; j < design->width; j++)
        ranges[j] = (Range){INFINITY, -INFINITY};
    for (int64_t first = stripe.first; first < last; first += BLOCK_ROWS) {
        const int64_t end = smaller(last, first + BLOCK_ROWS);
        fill_block(design, first, end);
        widen_ranges(design, first, end, ranges);
        for (int64_t i = first; i < end; i++)
            design->y[i] = term_value(&target, design->table_rows[i]);
    }
}

planted_status design_fill(const Job *job, Design *design) {
    const ArenaBlock *mark = job->scratch->newest;
    const Stripes stripes = cut_few_stripes(job, design->rows, design->width);
    Filling f = {design, NEW(job->scratch, Range, stripes.count * design->width)};
    TRY(job_memory(job));
    stripes_run(&stripes, fill_stripe, NULL, &f);
    for (int64_t k = 0; k < stripes.count; k++)
        for (int64_t j = 0; j < design->width; j++) {
            f.ranges[j] = join(f.ranges[j], f.ranges[k * design->width + j]);
            design->terms[j].low = f.ranges[j].low;
            design->terms[j].high = f.ranges[j].high;
        }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status design_keep_rows(const Job *job, Design *design, const bool *kept) {
    const int64_t before = design->rows;
    design->rows = 0;
    for (int64_t i = 0; i < before; i++)
        if (kept[i]) design->table_rows[design->rows++] = design->table_rows[i];
    return design->rows < before ? design_fill(job, design) : PLANTED_OK;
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
