/* The sweep job: cut the cells into tasks, run those that are this process's and not yet done. */
#include "sweep/experiment.h"
#include "sweep/journal.h"
#include "sweep/schemas.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SHARDS_MAX = 100000 };

/* The most that a prediction costs, in the cells' units. */
static const double theory_cost = 1e7;

planted_options *planted_sweep_options_create(void) {
    return options_create(&sweep_schema);
}

/* Some trials of a cell. A `first` one past the last trial means the cell's theoretical values. */
typedef struct {
    int64_t cell, first, count;
    double cost;
} Task;

typedef struct {
    Sweep sweep;
    Journal journal;
    Task *tasks;
    int64_t count, shard, shards;
    atomic_flag has_warned;
} Run;

static planted_status read_shard(const Job *job, Run *run) {
    const char *text = sweep_options(job->options)->shard;
    char *end = NULL;
    run->shards = 1;
    if (!text) return PLANTED_OK;
    if (sweep_options(job->options)->merge)
        return BAD_CALL(job->error,
                        OPTION("merge true") " joins all shards, so it excludes " OPTION("shard"));
    run->shard = strtoll(text, &end, 10);
    run->shards = end > text && *end == '/' ? strtoll(end + 1, &end, 10) : 0;
    if (*end || run->shards < 1 || run->shards > SHARDS_MAX || run->shard < 0 ||
        run->shard > run->shards)
        return BAD_CALL(
            job->error,
            OPTION("shard") " takes I/N, such as 3/8, with I at most N and N at most %d; got '%s'",
            SHARDS_MAX, text);
    run->shard %= run->shards;
    return PLANTED_OK;
}

static int costliest_first(const void *a, const void *b) {
    const Task *left = a, *right = b;
    if (left->cost != right->cost) return left->cost < right->cost ? 1 : -1;
    return left->cell != right->cell ? (left->cell < right->cell ? -1 : 1)
                                     : (left->first > right->first) - (left->first < right->first);
}

static planted_status cut_tasks(Run *run) {
    const Sweep *sweep = &run->sweep;
    int64_t count = 0;
    for (int64_t c = 0; c < sweep->cell_count; c++)
        count += divide_up(sweep->trials, sweep->cells[c].block) + 1;
    run->tasks = NEW(sweep->job->scratch, Task, count);
    TRY(job_memory(sweep->job));
    for (int64_t c = 0; c < sweep->cell_count; c++) {
        const Cell *cell = &sweep->cells[c];
        for (int64_t first = 0; first < sweep->trials; first += cell->block) {
            const int64_t trials = smaller(cell->block, sweep->trials - first);
            run->tasks[run->count++] = (Task){c, first, trials, (double)trials * cell->cost};
        }
        run->tasks[run->count++] = (Task){c, sweep->trials, 1, fmin(theory_cost, cell->cost / 2)};
    }
    qsort(run->tasks, (size_t)count, sizeof *run->tasks, costliest_first);
    return PLANTED_OK;
}

/* Sinks the first of a heap of shards, ordered by their loads, to its place. */
static void sink_first(int64_t *heap, int64_t count, const double *loads) {
    for (int64_t at = 0, child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && loads[heap[child + 1]] < loads[heap[child]];
        if (loads[heap[at]] < loads[heap[child]]) return;
        const int64_t held = heap[at];
        heap[at] = heap[child];
        heap[child] = held;
    }
}

static int64_t first_row(const Sweep *sweep, const Task *task) {
    return task->cell * (sweep->trials + 1) + task->first;
}

/* Each task, from the costliest down, goes to the least loaded shard (Graham's rule). That depends
 * on the spec alone, so shards agree whenever they start. */
static planted_status keep_own_unfinished(Run *run) {
    const Sweep *sweep = &run->sweep;
    int64_t *heap = NEW(sweep->job->scratch, int64_t, run->shards), kept = 0;
    double *loads = NEW(sweep->job->scratch, double, run->shards);
    TRY(job_memory(sweep->job));
    for (int64_t i = 0; i < run->shards; i++)
        heap[i] = i;
    for (const Task *task = run->tasks; task < run->tasks + run->count; task++) {
        loads[heap[0]] += task->cost;
        if (heap[0] == run->shard &&
            memchr(sweep->done + first_row(sweep, task), false, (size_t)task->count))
            run->tasks[kept++] = *task;
        sink_first(heap, run->shards, loads);
    }
    run->count = kept;
    return PLANTED_OK;
}

static planted_status run_task(void *context, int64_t number, Worker *worker) {
    Run *run = context;
    const Sweep *sweep = &run->sweep;
    const Task *task = &run->tasks[number];
    Batch batch = {sweep,
                   &sweep->cells[task->cell],
                   task->first,
                   task->count,
                   sweep_row(sweep, task->cell, task->first),
                   &worker->error,
                   .worker = worker};
    for (int64_t i = 0; i < task->count * sweep_width(sweep); i++)
        batch.rows[i] = NAN;
    const planted_status status =
        (task->first < sweep->trials ? sweep->experiment->run : sweep->experiment->predict)(&batch);
    batch_release(&batch);
    /* A method that fails on its data would fail again on a retry, so the trial is recorded as
     * empty. */
    if (status != PLANTED_BAD_DATA)
        TRY(status);
    else if (!atomic_flag_test_and_set(&run->has_warned))
        result_warn(sweep->job->result, "trial %" PRId64 " of cell %" PRId64 " failed: %s",
                    task->first + 1, task->cell + 1, worker->error.message);
    TRY(journal_append(&run->journal, first_row(sweep, task), task->count, &worker->error));
    memset(sweep->done + first_row(sweep, task), true, (size_t)task->count);
    return worker_advance(worker, (1 - batch.reported) * task->cost);
}

static double trials_done(const Sweep *sweep) {
    double done = 0;
    for (int64_t row = 0; row < sweep_row_count(sweep); row++)
        done += sweep->done[row] && row % (sweep->trials + 1) < sweep->trials;
    return done;
}

static void warn_of_version(const Run *run, const char *folder) {
    const Sweep *sweep = &run->sweep;
    if (sweep->version > 1) return;
    if (sweep->experiment == &sgd_experiment)
        result_warn(sweep->job->result,
                    "%s was begun by release 0.1, so all its trials keep that release's rules: the "
                    "paper's default steps, and recovery by the overlap's size. A new folder takes "
                    "today's",
                    folder);
    else if (run->count > 0)
        result_warn(sweep->job->result,
                    "%s was begun by release 0.1, whose default methods have since changed; for "
                    "trials of one method, choose a new folder",
                    folder);
}

static planted_status run_sweep(const Job *job, Run *run, const char *folder) {
    Sweep *sweep = &run->sweep;
    TRY(read_shard(job, run));
    sweep->rows = NEW(job->scratch, double, sweep_row_count(sweep) * sweep_width(sweep));
    sweep->done = NEW(job->scratch, bool, sweep_row_count(sweep));
    TRY(cut_tasks(run));
    TRY(journal_open(sweep, folder, &run->journal));
    TRY(keep_own_unfinished(run));
    const double before = trials_done(sweep), all = (double)(sweep->cell_count * sweep->trials);
    if (run->count > 0 && sweep_options(job->options)->merge)
        return BAD_DATA(job->error,
                        "%s is unfinished, with %.0f of %.0f trials; run the missing shards, or "
                        "leave out " OPTION("merge true") " to finish here",
                        folder, before, all);
    warn_of_version(run, folder);
    Tasks tasks = {"sweeping", run->count, 0, run_task, run};
    for (int64_t i = 0; i < run->count; i++)
        tasks.work += run->tasks[i].cost;
    const planted_status status = pool_run(job, &tasks);
    journal_close(&run->journal);
    TRY(status);
    result_text(job->result, &sweep_keys.experiment, sweep->experiment->name);
    result_number(job->result, &sweep_keys.cells, (double)sweep->cell_count);
    result_number(job->result, &sweep_keys.trials, (double)sweep->trials);
    result_number(job->result, &sweep_keys.trials_resumed, before);
    result_number(job->result, &sweep_keys.trials_run, trials_done(sweep) - before);
    if (sweep_options(job->options)->given.shard) return PLANTED_OK;
    TRY(journal_compact(&run->journal));
    return sweep_write_tables(sweep, folder);
}

planted_status planted_sweep_run(const char *spec, const char *spec_folder, const char *folder,
                                 const planted_options *options, planted_result **result,
                                 planted_error *error) {
    Job job;
    Run run = {.has_warned = ATOMIC_FLAG_INIT};
    planted_status status = job_begin(&job, &sweep_schema, options, result, error);
    if (status == PLANTED_OK)
        status = spec && folder ? sweep_read(&job, spec, spec_folder, &run.sweep)
                                : BAD_CALL(error, "the spec or the folder is NULL");
    if (status == PLANTED_OK) status = run_sweep(&job, &run, folder);
    journal_leave(&run.journal);
    sweep_release(&run.sweep);
    return job_end(&job, status);
}
