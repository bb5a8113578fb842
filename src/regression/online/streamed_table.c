#include "regression/online/streamed_table.h"

#include "base/pager.h"

/* Budgets of memory: 32 MB for the sample, and 16 MB for a batch. */
enum { SAMPLE_CELLS = 1 << 22, SAMPLE_ROWS_MIN = 100, SAMPLE_ROWS_MAX = 100000 };

/* Files are often sorted, so a batch mixes runs of rows from all over the file. */
enum { RUN_CELLS = 1 << 16, RUNS_IN_BATCH = 64 };

planted_status sample_if_streamed(const Job *job, const planted_table *table,
                                  const planted_table **sample) {
    *sample = table;
    if (!table || !table->bulk.streamed) return PLANTED_OK;
    for (int64_t j = 0; j < table->count; j++)
        if (table->columns[j].codes) return PLANTED_OK;
    const int64_t width = table->count,
                  step = divide_up(
                      table->rows,
                      larger(SAMPLE_ROWS_MIN, smaller(SAMPLE_ROWS_MAX, SAMPLE_CELLS / width))),
                  rows = divide_up(table->rows, step);
    planted_table *made = NEW(job->scratch, planted_table, 1);
    Column *columns = NEW(job->scratch, Column, width);
    double *cells = NEW(job->scratch, double, rows *width);
    TRY(job_memory(job));
    Pager pager = {.matrix = &table->bulk};
    for (int64_t i = 0; i < rows; i++) {
        pager_visit(&pager, i * step, 1);
        for (int64_t j = 0; j < width; j++)
            cells[i * width + j] = column_cell(&table->columns[j], i * step);
    }
    pager_leave(&pager);
    for (int64_t j = 0; j < width; j++)
        columns[j] = (Column){table->columns[j].name,
                              {cells + j, PLANTED_FLOAT64, rows, 1, width, 1, false},
                              .doubles = cells + j};
    *made = (planted_table){
        .rows = rows, .count = width, .columns = columns, .whole = table, .rows_skipped = step - 1};
    *sample = made;
    if (step > 1)
        result_warn(job->result,
                    "the table is streamed: SGD uses every row, but the choice of columns and the "
                    "figures of fit come from one row in %" PRId64,
                    step);
    return PLANTED_OK;
}

/* Appends the complete rows of [first, end) to `batch`, each as its inputs and then its label. */
static planted_status read_run(const Job *job, const Design *design, int64_t first, int64_t end,
                               float *batch, int64_t *count) {
    const planted_table *whole = design->table->whole;
    for (int64_t i = first; i < end; i++) {
        float *row = batch + *count * (design->width + 1);
        bool complete = true;
        for (int64_t j = 0; j <= design->width; j++) {
            const Column *sampled = j < design->width ? design->terms[j].column : design->target;
            const double cell = column_cell(whole->columns + (sampled - design->table->columns), i);
            if (isinf(cell))
                return BAD_DATA(job->error, "column '%s' is infinite in %s", sampled->name,
                                table_row_name(whole, i).text);
            complete &= !isnan(cell);
            row[j] = (float)cell;
        }
        *count += complete;
    }
    return PLANTED_OK;
}

planted_status stream_rows(const Job *job, const Design *design, Learner *learner, Rng *shuffle,
                           double decay, int64_t *used) {
    const ArenaBlock *mark = job->scratch->newest;
    const planted_table *whole = design->table->whole;
    const int64_t width = design->width, run = divide_up(RUN_CELLS, whole->count),
                  runs = divide_up(whole->rows, run),
                  capacity = smaller(whole->rows, run * RUNS_IN_BATCH);
    int64_t *run_order = NEW(job->scratch, int64_t, runs),
            *order = NEW(job->scratch, int64_t, capacity);
    float *batch = NEW(job->scratch, float, capacity *(width + 1));
    TRY(job_memory(job));
    const planted_matrix inputs = {batch, PLANTED_FLOAT32, capacity, width, width + 1, 1, false};
    rng_permutation(shuffle, run_order, runs);
    *used = 0;
    for (int64_t done = 0; done < runs;) {
        int64_t count = 0;
        for (int64_t end = smaller(runs, done + RUNS_IN_BATCH); done < end; done++) {
            const int64_t first = run_order[done] * run;
            TRY(read_run(job, design, first, smaller(first + run, whole->rows), batch, &count));
            /* The system also maps pages outside the run, so release those of the whole file. */
            pager_leave(&(Pager){&whole->bulk, .end = whole->rows});
        }
        rng_permutation(shuffle, order, count);
        for (int64_t i = 0; i < count; i++)
            learner_take(learner, &inputs, order[i], batch[order[i] * (width + 1) + width], decay);
        *used += count;
        TRY(job_progress(job, "streaming", (double)done / (double)runs));
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
