/* The tidy tables of a finished sweep, and the summary in its result. */
#include "base/file.h"
#include "base/order.h"
#include "base/text.h"
#include "sgd/records.h"
#include "sweep/experiment.h"
#include "sweep/schemas.h"
#include "sweep/statistics.h"

static const char *const statistic_names[STATISTICS] = {
    "mean", "mean_low", "mean_high", "median", "median_low", "median_high", "count", "theory"};

/* A spreadsheet would run a text that starts like a formula, unless an apostrophe leads it. */
static void print_text(FILE *stream, const char *text) {
    const char *end = NULL;
    text_number(text, &end);
    const bool is_formula = *end && strchr("=+-@\t\r", *text),
               quoted = is_formula || strpbrk(text, ",;\"\r\n");
    if (quoted) fputs(is_formula ? "\"'" : "\"", stream);
    for (; *text; text++) {
        if (*text == '"') fputc('"', stream);
        fputc(*text, stream);
    }
    if (quoted) fputc('"', stream);
}

static void print_number(FILE *stream, double value) {
    fprintf(stream, ",%s", isfinite(value) ? number_text(value).text : "");
}

/* Starts a line with the cell's number and its varying settings, or with their names. */
static void print_cell(FILE *stream, const Sweep *sweep, const Cell *cell) {
    if (cell)
        fprintf(stream, "%td", cell - sweep->cells + 1);
    else
        fputs("cell", stream);
    for (int k = 0; k < sweep->varying_count; k++) {
        fputc(',', stream);
        print_text(stream, !cell ? sweep->keys[k] : cell->values[k] ? cell->values[k] : "");
    }
}

static void write_trials(FILE *stream, const void *content) {
    const Sweep *sweep = content;
    print_cell(stream, sweep, NULL);
    fputs(",trial", stream);
    for (int m = 0; m < sweep->measure_count; m++)
        fprintf(stream, ",%s", sweep->experiment->measures[m].name);
    for (int64_t c = 0; c < sweep->cell_count; c++)
        for (int64_t trial = 0; trial < sweep->trials; trial++) {
            fputc('\n', stream);
            print_cell(stream, sweep, &sweep->cells[c]);
            print_number(stream, (double)trial + 1);
            for (int m = 0; m < sweep->measure_count; m++)
                print_number(stream, sweep_row(sweep, c, trial)[m]);
        }
    fputc('\n', stream);
}

static void write_trajectories(FILE *stream, const void *content) {
    const Sweep *sweep = content;
    fprintf(stream, "cell,trial,step,%s\n", sweep->experiment->recorded);
    for (int64_t c = 0; c < sweep->cell_count; c++)
        for (int64_t i = 0; i < sweep->trials * sweep->records; i++) {
            const int64_t trial = i / sweep->records, record = i % sweep->records;
            fprintf(stream, "%" PRId64 ",%" PRId64, c + 1, trial + 1);
            print_number(stream,
                         record_step((double)sweep->cells[c].steps, record, sweep->records));
            print_number(stream, sweep_row(sweep, c, trial)[sweep->measure_count + record]);
            fputc('\n', stream);
        }
}

static void write_summary(FILE *stream, const void *content) {
    const Sweep *sweep = content;
    int64_t count = 0;
    const char *const *names = texts_in(sweep->job->result, &sweep_keys.summary_columns, &count);
    const double *summary = matrix_in(sweep->job->result, &sweep_keys.summary).data;
    print_cell(stream, sweep, NULL);
    fputs(",trials,seed", stream);
    for (int64_t j = 0; j < count; j++)
        fprintf(stream, ",%s", names[j]);
    for (int64_t c = 0; c < sweep->cell_count; c++) {
        fputc('\n', stream);
        print_cell(stream, sweep, &sweep->cells[c]);
        fprintf(stream, ",%" PRId64 ",%" PRIu64, sweep->trials, sweep->cells[c].seed);
        for (int64_t j = 0; j < count; j++)
            print_number(stream, summary[c * count + j]);
    }
    fputc('\n', stream);
}

static planted_status report_summary(const Sweep *sweep) {
    const Job *job = sweep->job;
    const Measure *measures = sweep->experiment->measures;
    double *summary = result_new_matrix(job->result, &sweep_keys.summary, PLANTED_FLOAT64,
                                        sweep->cell_count, sweep->measure_count * STATISTICS),
           *all = result_new_matrix(job->result, &sweep_keys.measures, PLANTED_FLOAT64,
                                    sweep->cell_count * sweep->measure_count, sweep->trials),
           *values = NEW(job->scratch, double, sweep->trials), failed = 0;
    TRY(job_memory(job));
    for (int i = 0; i < sweep->measure_count * STATISTICS; i++)
        result_append(job->result, &sweep_keys.summary_columns, "%s_%s",
                      measures[i / STATISTICS].name, statistic_names[i % STATISTICS]);
    result_number(job->result, &sweep_keys.case_keys, sweep->case_keys);
    result_list(job->result, &sweep_keys.keys);
    result_list(job->result, &sweep_keys.settings);
    for (int k = 0; k < sweep->varying_count; k++)
        result_append(job->result, &sweep_keys.keys, "%s", sweep->keys[k]);
    for (int64_t c = 0; c < sweep->cell_count; c++) {
        for (int k = 0; k < sweep->varying_count; k++)
            result_append(job->result, &sweep_keys.settings, "%s",
                          sweep->cells[c].values[k] ? sweep->cells[c].values[k] : "");
        for (int m = 0; m < sweep->measure_count; m++, summary += STATISTICS) {
            for (int64_t trial = 0; trial < sweep->trials; trial++)
                values[trial] = sweep_row(sweep, c, trial)[m];
            COPY(all + (c * sweep->measure_count + m) * sweep->trials, values, sweep->trials);
            summarise(measures[m].kind, values, sweep->trials, summary);
            summary[THEORY] = sweep_row(sweep, c, sweep->trials)[m];
            if (m == 0) failed += (double)sweep->trials - summary[OBSERVED];
        }
    }
    if (failed > 0)
        result_warn(job->result, "%.0f trials have no %s, and are left empty", failed,
                    measures[0].name);
    return job_memory(job);
}

static planted_status report_trajectories(const Sweep *sweep) {
    const Job *job = sweep->job;
    double *steps = result_new_vector(job->result, &sweep_keys.steps, sweep->cell_count),
           *paths = result_new_matrix(job->result, &sweep_keys.trajectory, PLANTED_FLOAT64,
                                      sweep->cell_count * sweep->trials, sweep->records),
           *medians = result_new_matrix(job->result, &sweep_keys.median_trajectory, PLANTED_FLOAT64,
                                        sweep->cell_count, sweep->records),
           *theory = result_new_matrix(job->result, &sweep_keys.predicted_trajectory,
                                       PLANTED_FLOAT64, sweep->cell_count, sweep->records),
           *moment = NEW(job->scratch, double, sweep->trials);
    TRY(job_memory(job));
    result_text(job->result, &sweep_keys.recorded, sweep->experiment->recorded);
    for (int64_t c = 0; c < sweep->cell_count; c++) {
        steps[c] = (double)sweep->cells[c].steps;
        COPY(theory + c * sweep->records, sweep_row(sweep, c, sweep->trials) + sweep->measure_count,
             sweep->records);
        for (int64_t trial = 0; trial < sweep->trials; trial++, paths += sweep->records)
            COPY(paths, sweep_row(sweep, c, trial) + sweep->measure_count, sweep->records);
        for (int64_t r = 0; r < sweep->records; r++) {
            for (int64_t trial = 0; trial < sweep->trials; trial++)
                moment[trial] = sweep_row(sweep, c, trial)[sweep->measure_count + r];
            *medians++ = censored_median(moment, sweep->trials, moment);
        }
    }
    return PLANTED_OK;
}

static planted_status write_table(const Sweep *sweep, const char *folder, const char *name,
                                  FileWriter write) {
    const char *path = arena_print(sweep->job->scratch, "%s/%s", folder, name);
    TRY(job_memory(sweep->job));
    return file_replace(path, write, sweep, sweep->job->error);
}

planted_status sweep_write_tables(const Sweep *sweep, const char *folder) {
    TRY(report_summary(sweep));
    if (sweep->records) TRY(report_trajectories(sweep));
    if (sweep->records) TRY(write_table(sweep, folder, "trajectories.csv", write_trajectories));
    TRY(write_table(sweep, folder, "trials.csv", write_trials));
    return write_table(sweep, folder, "summary.csv", write_summary);
}
