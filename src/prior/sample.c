#include "prior/sample.h"

#include "base/matrix.h"
#include "prior/generator.h"
#include "prior/schemas.h"

planted_options *planted_prior_sample_options_create(void) {
    return options_create(&prior_sample_schema);
}

planted_status prior_draw(const Job *job, const planted_prior *prior, RngKey key, int64_t count,
                          float *signals) {
    if (prior->kind == PRIOR_MIXTURE) {
        mixture_draw(&prior->mixture, key, count, signals);
        return PLANTED_OK;
    }
    float *latents = NEW(job->scratch, float, count * prior->latent_dim);
    TRY(job_memory(job));
    draw_normals(key, latents, count * prior->latent_dim);
    return generate(prior, latents, count, signals, job->threads, job->scratch, job->error);
}

static planted_status decode(const Job *job, const planted_prior *prior,
                             const planted_matrix *latents) {
    const planted_matrix rows = *latents;
    if (prior->kind == PRIOR_MIXTURE)
        return BAD_CALL(job->error, "a mixture has no latents to decode");
    if (prior_sample_options(job->options)->given.count)
        return BAD_CALL(job->error, OPTION("count") " applies only without latents");
    TRY(matrix_check_finite(latents, "the latents", job->error));
    if (rows.columns != prior->latent_dim)
        return BAD_DATA(job->error,
                        "the latents have %" PRId64 " columns, but the prior takes %" PRId64,
                        rows.columns, prior->latent_dim);
    float *points = NEW(job->scratch, float, rows.rows *rows.columns);
    float *samples = result_new_matrix(job->result, &prior_sample_keys.samples, PLANTED_FLOAT32,
                                       rows.rows, prior->length);
    TRY(job_memory(job));
    for (int64_t i = 0; i < rows.rows; i++)
        matrix_read_row_f32(&rows, i, points + i * rows.columns);
    return generate(prior, points, rows.rows, samples, job->threads, job->scratch, job->error);
}

static planted_status draw(const Job *job, const planted_prior *prior, int64_t count) {
    float *samples = result_new_matrix(job->result, &prior_sample_keys.samples, PLANTED_FLOAT32,
                                       count, prior->length);
    TRY(job_memory(job));
    return prior_draw(job, prior, (RngKey){job->seed, PURPOSE_LATENTS, 0}, count, samples);
}

static planted_status sample(const Job *job, const planted_prior *prior,
                             const planted_matrix *latents) {
    if (!prior) return BAD_CALL(job->error, "the prior is NULL");
    int64_t count = latents ? latents->rows : prior_sample_options(job->options)->count;
    result_number(job->result, &prior_sample_keys.count, (double)count);
    result_number(job->result, &prior_sample_keys.length, (double)prior->length);
    TRY(latents ? decode(job, prior, latents) : draw(job, prior, count));
    const planted_matrix samples = matrix_in(job->result, &prior_sample_keys.samples);
    planted_error fault;
    if (matrix_check_finite(&samples, "the samples", &fault) != PLANTED_OK)
        result_warn(job->result, "the prior overflows or is undefined: %s", fault.message);
    return PLANTED_OK;
}

planted_status planted_prior_sample(const planted_prior *prior, const planted_matrix *latents,
                                    const planted_options *options, planted_result **result,
                                    planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &prior_sample_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? sample(&job, prior, latents) : status);
}
