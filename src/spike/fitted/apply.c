/* The job that scores and denoises new samples, each by itself. */
#include "base/matrix.h"
#include "base/pager.h"
#include "base/pool.h"
#include "linalg/vectors.h"
#include "spike/fitted/outputs.h"
#include "spike/schemas.h"

/* The cells of one thread's task, which only sets the speed. */
enum { TASK_CELLS = 1 << 17 };

/* In multiples of the noise. Float32 can still sum the squares of a row of such cells. */
static const double cell_max = 1e12;

typedef struct {
    const planted_matrix *data;
    Outputs outputs;
    int64_t task_rows, thread_floats;
    float *spaces;   /* for each thread, a row and the outputs' work */
    double *cells;   /* for each thread, a row as it is given */
    double *missing; /* each task's count */
} Application;

/* Says what is wrong with a row whose energy is not small, unless it only has missing cells. */
static planted_status inspect_row(const Application *a, int64_t number, const float *row,
                                  double *missing, planted_error *error) {
    for (int64_t j = 0; j < a->data->columns; j++) {
        *missing += isnan(row[j]) != 0;
        if (fabsf(row[j]) > cell_max)
            return BAD_DATA(error, "row %" PRId64 ", column %" PRId64 " holds %s", number + 1,
                            j + 1,
                            isinf(matrix_at(a->data, number, j))
                                ? "infinity"
                                : "a number far beyond the fitted data; check its units");
    }
    return PLANTED_OK;
}

static planted_status apply_to_row(const Application *a, int64_t number, Worker *worker) {
    const planted_recovery *r = a->outputs.recovery;
    const int64_t n = r->length;
    double *cells = a->cells + worker->thread * n;
    float *row = a->spaces + worker->thread * a->thread_floats;
    matrix_read_row(a->data, number, cells);
    kernels()->narrow(row, cells, r->mean, 1 / r->noise, n);
    if (!(dot_f32(row, row, n) < square(cell_max)))
        TRY(inspect_row(a, number, row, a->missing + number / a->task_rows, &worker->error));
    outputs_write(&a->outputs, number, row, r->uneven_rows ? NAN : 1, row + n);
    return PLANTED_OK;
}

static planted_status run_task(void *application, int64_t task, Worker *worker) {
    const Application *a = application;
    const int64_t first = task * a->task_rows, count = smaller(a->task_rows, a->data->rows - first);
    planted_status status = PLANTED_OK;
    Pager pager = {.matrix = a->data};
    for (int64_t i = first; i < first + count && status == PLANTED_OK; i++) {
        pager_visit(&pager, i, 1);
        status = apply_to_row(a, i, worker);
    }
    pager_leave(&pager);
    return status == PLANTED_OK ? worker_advance(worker, (double)count) : status;
}

static planted_status apply_to_rows(const Job *job, Application *a) {
    const int64_t rows = a->data->rows, n = a->data->columns;
    a->task_rows = a->data->streamed ? pager_rows(a->data) : divide_up(TASK_CELLS, n);
    const int64_t tasks = divide_up(rows, a->task_rows), threads = smaller(job->threads, tasks);
    a->thread_floats = round_up(n + a->outputs.work_size, 16);
    a->spaces = NEW(job->scratch, float, threads * a->thread_floats);
    a->cells = NEW(job->scratch, double, threads *n);
    a->missing = NEW(job->scratch, double, tasks);
    TRY(job_memory(job));
    TRY(pool_run(job, &(Tasks){"applying", tasks, (double)rows, run_task, a}));
    result_number(job->result, &recovery_apply_keys.missing_cells,
                  round(mean_of(a->missing, tasks) * (double)tasks));
    return PLANTED_OK;
}

static planted_status run(const Job *job, const planted_recovery *r, const planted_matrix *data) {
    const RecoveryApplyOptions *options = recovery_apply_options(job->options);
    planted_result *result = job->result;
    if (!r) return BAD_CALL(job->error, "the recovery is NULL");
    if (!options->with_scores && !options->with_denoised)
        return BAD_CALL(job->error, "ask for " OPTION("with-scores true") ", " OPTION(
                                        "with-denoised true") " or both");
    TRY(matrix_check(data, "the data", job->error));
    if (data->columns != r->length)
        return BAD_DATA(job->error,
                        "the data have %" PRId64
                        " columns, but the recovery was fitted to %" PRId64,
                        data->columns, r->length);
    result_number(result, &recovery_apply_keys.samples, (double)data->rows);
    result_number(result, &recovery_apply_keys.columns, (double)r->length);
    result_number(result, &recovery_apply_keys.components, r->count);
    result_text(result, &recovery_apply_keys.standing, recovery_standing(r));
    Application a = {data, .outputs = {r, .type = data->type}};
    if (options->with_scores)
        a.outputs.scores = result_new_matrix(result, &recovery_apply_keys.scores, PLANTED_FLOAT64,
                                             data->rows, r->count);
    if (options->with_denoised)
        a.outputs.denoised = result_new_matrix(result, &recovery_apply_keys.denoised, data->type,
                                               data->rows, r->length);
    TRY(job_memory(job));
    TRY(outputs_prepare(job, NULL, &a.outputs));
    return apply_to_rows(job, &a);
}

planted_options *planted_recovery_apply_options_create(void) {
    return options_create(&recovery_apply_schema);
}

planted_status planted_recovery_apply(const planted_recovery *recovery, const planted_matrix *data,
                                      const planted_options *options, planted_result **result,
                                      planted_error *error) {
    Job job;
    const planted_status status = job_begin(&job, &recovery_apply_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? run(&job, recovery, data) : status);
}
