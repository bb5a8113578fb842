#include "table/sparse_columns.h"

#include <stdlib.h>

/* A convention. While fewer than half of the rows are complete, a column goes if it lacks this
 * share of them. Gaps that are spread more thinly are no one column's fault. */
static const double lacking_share_min = 0.2;

typedef struct {
    double count;
    int64_t column;
} Gappy;

static int emptiest_first(const void *a, const void *b) {
    const Gappy *left = a, *right = b;
    const int order = ascending(&right->count, &left->count);
    return order ? order : left->column < right->column ? -1 : 1;
}

typedef struct {
    int64_t usable, complete, lacking; /* rows; the last lack the column in question */
    bool varies, varies_when_complete; /* the target */
} Tally;

/* A row without the target, or without any input, is of no use whichever columns stay. */
static Tally tally(const Design *design, const Column *column, const int32_t *gaps,
                   int64_t inputs) {
    Tally t = {0};
    double first = NAN, first_complete = NAN;
    for (int64_t i = 0; i < design->table->rows; i++) {
        const double y = column_cell(design->target, i);
        if (isnan(y) || gaps[i] >= inputs) continue;
        if (t.usable++ == 0) first = y;
        t.varies |= y != first;
        t.lacking += isnan(column_cell(column, i)) != 0;
        if (gaps[i] > 0) continue;
        if (t.complete++ == 0) first_complete = y;
        t.varies_when_complete |= y != first_complete;
    }
    return t;
}

planted_status set_aside_sparse_columns(const Job *job, const Design *design, Use *uses,
                                        int32_t *gaps, double *counts) {
    const planted_table *table = design->table;
    Gappy *list = NEW(job->scratch, Gappy, table->count);
    TRY(job_memory(job));
    int64_t count = 0, inputs = 0;
    for (int64_t j = 0; j < table->count; j++) {
        inputs += uses[j] != UNUSED && uses[j] != AUXILIARY;
        if (uses[j] == USED && counts[j] > 0) list[count++] = (Gappy){counts[j], j};
    }
    qsort(list, (size_t)count, sizeof *list, emptiest_first);
    for (const Gappy *next = list; next < list + count && inputs > 1; next++) {
        const Column *column = table->columns + next->column;
        const Tally t = tally(design, column, gaps, inputs);
        const bool hides_target = t.varies && !t.varies_when_complete && t.complete > 1,
                   costs_most = 2 * t.complete < t.usable &&
                                (double)t.lacking >= lacking_share_min * (double)t.usable;
        if (!hides_target && 2 * t.complete >= t.usable) break;
        if (t.lacking == 0 || !(hides_target || costs_most)) continue;
        const char *reason =
            arena_print(job->scratch,
                        "it is empty in %" PRId64 " of %" PRId64
                        " rows, and with it %s; name it in " OPTION("columns") " to use it",
                        t.lacking, t.usable,
                        costs_most ? "most rows would be lost" : "the target would be constant");
        TRY(job_memory(job));
        design_set_aside(job, column->name, reason);
        uses[next->column] = UNUSED;
        counts[next->column] = 0;
        inputs--;
        for (int64_t i = 0; i < table->rows; i++)
            gaps[i] -= isnan(column_cell(column, i)) != 0;
    }
    return PLANTED_OK;
}
