#include "spike/fitted/outputs.h"

planted_status outputs_prepare(const Job *job, const double *errors, Outputs *out) {
    const planted_recovery *r = out->recovery;
    if (out->scores) TRY(model_for_scores(job, r, &out->for_scores));
    if (out->scores) out->work_size = row_work_size(&out->for_scores);
    if (!out->denoised) return PLANTED_OK;
    if (r->remainder.gains) {
        const float *active = recovery_active_columns(r, job->scratch);
        TRY(job_memory(job));
        TRY(filter_create(job->scratch, &r->shape, active, &r->remainder, &out->filter,
                          job->error));
    }
    TRY(model_for_posterior(job, r, r->remainder.gains ? &out->filter : NULL, errors,
                            &out->posterior));
    out->work_size = row_work_size(&out->posterior);
    return PLANTED_OK;
}

static void write_scores(const Outputs *out, int64_t number, const float *row, float *work) {
    const RowModel *model = &out->for_scores;
    const int count = out->recovery->count;
    double *scores = out->scores + number * count;
    for (int k = 0; k < count; k++)
        scores[k] = NAN;
    if (!row_is_scorable(model, row)) return;
    const RowFit fit = fit_row(model, row, 0, work);
    for (int k = 0; k < count; k++)
        scores[k] = fit.strengths[k] * model->factors[k];
}

static void write_denoised(const Outputs *out, int64_t number, const float *clean) {
    const int64_t n = out->recovery->length;
    const double *restrict mean = out->recovery->clean_mean, noise = out->recovery->noise;
    if (out->type == PLANTED_FLOAT32) {
        float *restrict cells = (float *)out->denoised + number * n;
#pragma omp simd
        for (int64_t j = 0; j < n; j++)
            cells[j] = (float)(mean[j] + noise * clean[j]);
    } else {
        double *restrict cells = (double *)out->denoised + number * n;
#pragma omp simd
        for (int64_t j = 0; j < n; j++)
            cells[j] = mean[j] + noise * clean[j];
    }
}

void outputs_write(const Outputs *out, int64_t number, float *row, double level, float *work) {
    if (out->scores) write_scores(out, number, row, work);
    if (!out->denoised) return;
    RowFit fit = isnan(level) ? fit_row_and_level(&out->posterior, row, work)
                              : fit_row(&out->posterior, row, level, work);
    if (out->changes)
        change_strengths(&out->posterior, out->changes + number * out->recovery->count, &fit);
    clean_row(&out->posterior, &fit, row);
    write_denoised(out, number, row);
}
