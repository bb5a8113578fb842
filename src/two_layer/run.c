/* The two-layer jobs: runs of SGD, and their limit alone. */
#include "planted/two_layer.h"

#include "base/order.h"
#include "two_layer/engine.h"
#include "two_layer/limit.h"

planted_options *planted_two_layer_options_create(void) {
    return options_create(&two_layer_schema);
}

planted_options *planted_two_layer_plan_options_create(void) {
    return options_create(&two_layer_plan_schema);
}

/* A run has diverged if its risk ends this many times above both its first one and that of
 * answering zero. */
static const double diverged_ratio = 10;

typedef struct {
    const TwoLayer *model;
    int64_t first_trial, trials, width; /* the last is the trials of one task */
    Trainer **trainers;                 /* for each thread */
    double *risks;                      /* records x trials */
    double *cosines;                    /* records x indices x trials */
    double *overlaps, *gram, *outputs;  /* a row for each trial */
} Runs;

static void keep_last(const Runs *runs, int64_t trial, const Student *student) {
    const TwoLayerRule *rule = &runs->model->rule;
    const int p = rule->units, k = rule->indices;
    COPY(runs->outputs + trial * p, student->outputs, p);
    for (int i = 0; i < p; i++) {
        COPY(runs->overlaps + (trial * p + i) * k, student->overlaps[i], k);
        for (int j = 0; j < p; j++)
            runs->gram[(trial * p + i) * p + j] = student_product(rule, student, i, j);
    }
}

static void record(const Runs *runs, int64_t number, int64_t trial, const Student *student) {
    const TwoLayer *model = runs->model;
    double cosines[LINK_INPUTS_MAX];
    const double risk = runs->risks[number * runs->trials + trial] =
        student_risk(&model->rule, student, &model->points);
    student_cosines(&model->rule, student, cosines);
    for (int r = 0; r < model->rule.indices; r++)
        runs->cosines[(number * model->rule.indices + r) * runs->trials + trial] =
            isnan(risk) ? NAN : cosines[r];
    if (number == model->records - 1) keep_last(runs, trial, student);
}

static planted_status run_trials(void *context, int64_t task, Worker *worker) {
    const Runs *runs = context;
    const double *times = runs->model->record_steps;
    const int64_t first = task * runs->width, count = smaller(runs->width, runs->trials - first);
    Trainer *trainer = runs->trainers[worker->thread];
    trainer_begin(trainer, runs->first_trial + first);
    for (int64_t number = 0; number < runs->model->records; number++) {
        TRY(trainer_advance(trainer, number ? (int64_t)(times[number] - times[number - 1]) : 0,
                            worker, (double)count));
        for (int64_t i = 0; i < count; i++) {
            const Student student = trainer_read(trainer, i);
            record(runs, number, first + i, &student);
        }
    }
    return worker_advance(worker, (double)count);
}

static double *new_table(const Job *job, const MatrixKey *key, int64_t rows, int64_t columns) {
    return result_new_matrix(job->result, key, PLANTED_FLOAT64, rows, columns);
}

static planted_status train(const Job *job, bool is_full, Runs *runs) {
    const TwoLayer *model = runs->model;
    const int64_t trials = runs->trials, p = model->rule.units, k = model->rule.indices;
    int blocks = is_full ? 1 : TWO_LAYER_BLOCKS_MAX;
    while (blocks > 1 && trials <= (int64_t)(blocks / 2) * job->threads * RNG_LANES)
        blocks /= 2;
    runs->width = (int64_t)blocks * RNG_LANES;
    const int64_t tasks = divide_up(trials, runs->width), threads = smaller(job->threads, tasks);
    runs->risks = new_table(job, &two_layer_keys.trajectory, model->records, trials);
    runs->overlaps = new_table(job, &two_layer_keys.final_overlaps, trials, p * k);
    runs->gram = new_table(job, &two_layer_keys.final_gram, trials, p * p);
    runs->outputs = new_table(job, &two_layer_keys.final_output_weights, trials, p);
    runs->cosines = NEW(job->scratch, double, model->records *k *trials);
    runs->trainers = NEW(job->scratch, Trainer *, threads);
    for (int i = 0; runs->trainers && i < threads; i++)
        runs->trainers[i] = trainer_create(model, is_full, blocks);
    TRY(job_memory(job));
    return pool_run(job, &(Tasks){"running", tasks, (double)trials * (double)(model->steps + 1),
                                  run_trials, runs});
}

static planted_status summarise_runs(const Job *job, const Runs *runs) {
    const TwoLayer *model = runs->model;
    const int64_t trials = runs->trials, records = model->records;
    const double *last = runs->risks + (records - 1) * trials;
    double *times = result_new_vector(job->result, &two_layer_keys.hitting_time, trials),
           *path = result_new_vector(job->result, &two_layer_keys.median_trajectory, records),
           *cosines = new_table(job, &two_layer_keys.median_cosines, records, model->rule.indices),
           *scratch = NEW(job->scratch, double, trials);
    TRY(job_memory(job));
    int64_t diverged = 0;
    for (int64_t i = 0; i < trials; i++) {
        times[i] = step_at_goal(model, runs->risks + i, trials);
        diverged += !(last[i] <= diverged_ratio * (runs->risks[i] + model->teacher_energy));
    }
    for (int64_t i = 0; i < records; i++)
        path[i] = censored_median(runs->risks + i * trials, trials, scratch);
    for (int64_t i = 0; i < records * model->rule.indices; i++)
        cosines[i] = censored_median(runs->cosines + i * trials, trials, scratch);
    result_vector(job->result, &two_layer_keys.final_risk, last, trials);
    result_number(job->result, &two_layer_keys.median_final_risk, path[records - 1]);
    result_number(job->result, &two_layer_keys.median_hitting_time,
                  censored_median(times, trials, scratch));
    if (diverged)
        result_warn(job->result,
                    "%" PRId64 " trials diverged, or met an input at which a link is "
                    "undefined; try a smaller " OPTION("step"),
                    diverged);
    return PLANTED_OK;
}

static planted_status run(const Job *job) {
    const TwoLayerOptions *options = two_layer_options(job->options);
    const bool is_full = options->engine == ENGINE_FULL;
    TwoLayer *model = NEW(job->scratch, TwoLayer, 1);
    TRY(job_memory(job));
    TRY(two_layer_open(job, TWO_LAYER_REQUEST(options), model));
    Runs runs = {model, options->first_trial - 1, .trials = options->trials};
    result_text(job->result, &two_layer_keys.engine, is_full ? "full" : "reduced");
    TRY(train(job, is_full, &runs));
    TRY(summarise_runs(job, &runs));
    const Student start = start_of_trial(model, runs.first_trial);
    return options->predict ? report_limit(model, &start) : PLANTED_OK;
}

static planted_status plan(const Job *job) {
    TwoLayer *model = NEW(job->scratch, TwoLayer, 1);
    TRY(job_memory(job));
    TRY(two_layer_open(job, TWO_LAYER_REQUEST(two_layer_plan_options(job->options)), model));
    const Student start = start_of_trial(model, 0);
    return report_limit(model, &start);
}

planted_status planted_two_layer_run(const planted_options *options, planted_result **result,
                                     planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &two_layer_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? run(&job) : status);
}

planted_status planted_two_layer_plan(const planted_options *options, planted_result **result,
                                      planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &two_layer_plan_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? plan(&job) : status);
}
