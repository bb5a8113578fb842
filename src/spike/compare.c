#include "spike/compare.h"

#include "base/text.h"
#include "spike/solvers/methods.h"

/* The job's own result comes first. */
typedef struct {
    const Job *job;
    const Source *source;
    const planted_prior *prior;
    const Directions *truth;
    const double *estimate;
    int count;
    planted_result *results[METHOD_COUNT];
} Comparison;

/* The cosine with the nearest true spike; NaN without a truth. */
static planted_status score_vector(const Comparison *c, const double *estimate, double *cosine) {
    const planted_matrix row = planted_matrix_f64(estimate, 1, c->source->length);
    Directions one;
    Score score = {.mean_cosine = NAN};
    TRY(read_directions(c->job, &row, &one));
    if (c->truth->count) TRY(score_estimates(c->job, &one, c->truth, &score));
    *cosine = score.mean_cosine;
    return PLANTED_OK;
}

static planted_status score_result(const Comparison *c, const planted_result *result,
                                   Score *score) {
    Directions estimates;
    TRY(estimates_in(c->job, result, &estimates));
    return score_estimates(c->job, &estimates, c->truth, score);
}

static int64_t component_count(const planted_result *result) {
    return (int64_t)number_in(result, &spike_keys.components);
}

static planted_status report_score(const Comparison *c) {
    planted_result *result = c->job->result;
    Score own;
    TRY(score_result(c, result, &own));
    result_number(result, &spike_keys.cosine, own.mean_cosine);
    result_vector(result, &spike_keys.cosines, own.cosines, component_count(result));
    result_vector(result, &spike_keys.matches, own.matches, component_count(result));
    result_number(result, &spike_keys.span_cosine, own.span_cosine);
    return PLANTED_OK;
}

static int pass_progress_on(void *job, const char *stage, double fraction) {
    return job_progress(job, stage, fraction) != PLANTED_OK;
}

/* Another method runs at its own defaults, with the same preparation of the data. PCA is shown as
 * people run it, without the noise model. */
static planted_status set_rival_options(const Job *job, SpikeMethod method,
                                        planted_options *options) {
    static const size_t shared[] = {FIELD(SpikeOptions, model),  FIELD(SpikeOptions, noise),
                                    FIELD(SpikeOptions, center), FIELD(SpikeOptions, column_noise),
                                    FIELD(SpikeOptions, shape),  FIELD(SpikeOptions, seed),
                                    FIELD(SpikeOptions, threads)},
                        of_noise[] = {FIELD(SpikeOptions, noise_model),
                                      FIELD(SpikeOptions, row_noise),
                                      FIELD(SpikeOptions, keep_outliers)};
    planted_options_set_spelling(options, job->options->spelling);
    planted_options_set_progress(options, pass_progress_on, (void *)job);
    TRY(option_set(options, FIELD(SpikeOptions, method), method_name(method), job->error));
    for (int i = 0; i < COUNT_OF(shared); i++)
        TRY(option_copy(options, job->options, shared[i], job->error));
    if (method == METHOD_PCA)
        return option_set(options, FIELD(SpikeOptions, components),
                          number_text((double)larger(1, component_count(job->result))).text,
                          job->error);
    for (int i = 0; i < COUNT_OF(of_noise); i++)
        TRY(option_copy(options, job->options, of_noise[i], job->error));
    if (method == METHOD_SPARSE)
        TRY(option_copy(options, job->options, FIELD(SpikeOptions, sparsity), job->error));
    return option_set_input(options, FIELD(SpikeOptions, background),
                            spike_options(job->options)->background, job->error);
}

static planted_status run_rival(Comparison *c, SpikeMethod method) {
    planted_error *error = c->job->error;
    planted_options *options = options_create(&spike_schema);
    planted_status status = options ? set_rival_options(c->job, method, options) : NO_MEMORY(error);
    if (status == PLANTED_OK) {
        Job rival;
        status = job_begin(&rival, &spike_schema, options, &c->results[c->count++], error);
        status =
            job_end(&rival, status == PLANTED_OK ? recover(&rival, c->source, c->prior) : status);
    }
    planted_options_free(options);
    return status;
}

/* A spike's sign is arbitrary. Returns the cosine with the job's own estimate. */
static double copy_with_own_sign(const Comparison *c, const double *found, double *aligned) {
    const int64_t n = c->source->length;
    const double agreement = cosine_between(found, c->estimate, n);
    rescale(COPY(aligned, found, n), copysign(1, agreement), n);
    return fabs(agreement);
}

static planted_status report_pca(const Comparison *c, const planted_result *pca) {
    planted_result *result = c->job->result;
    const double *found = vector_in(pca, &spike_keys.estimate, NULL);
    double *aligned = result_new_vector(result, &spike_keys.pca_estimate, c->source->length);
    TRY(job_memory(c->job));
    result_number(result, &spike_keys.pca_agreement, copy_with_own_sign(c, found, aligned));
    const int64_t n = c->source->length, count = component_count(result);
    const double *own = matrix_in(result, &spike_keys.estimates).data;
    double *rows = result_new_matrix(result, &spike_keys.pca_estimates, PLANTED_FLOAT64, count, n);
    TRY(job_memory(c->job));
    COPY(rows, (const double *)matrix_in(pca, &spike_keys.estimates).data, count * n);
    for (int64_t at = 0; at < count * n; at += n)
        rescale(rows + at, copysign(1, cosine_between(rows + at, own + at, n)), n);
    if (c->truth->count == 0) return PLANTED_OK;
    Score score;
    TRY(score_result(c, pca, &score));
    result_number(result, &spike_keys.pca_cosine, score.mean_cosine);
    result_vector(result, &spike_keys.pca_cosines, score.cosines, count);
    result_vector(result, &spike_keys.pca_matches, score.matches, count);
    result_number(result, &spike_keys.pca_span_cosine, score.span_cosine);
    return PLANTED_OK;
}

static planted_status report_comparison(const Comparison *c) {
    planted_result *result = c->job->result;
    const int64_t n = c->source->length;
    double *cosines = result_new_vector(result, &spike_keys.comparison_cosine, c->count),
           *agreements = result_new_vector(result, &spike_keys.comparison_agreement, c->count),
           *amplitudes = result_new_vector(result, &spike_keys.comparison_amplitude, c->count),
           *seconds = result_new_vector(result, &spike_keys.comparison_seconds, c->count),
           *estimates = result_new_matrix(result, &spike_keys.comparison_estimates, PLANTED_FLOAT64,
                                          c->count, n);
    TRY(job_memory(c->job));
    for (int i = 0; i < c->count; i++) {
        const planted_result *entry = c->results[i];
        const double *found = vector_in(entry, &spike_keys.estimate, NULL);
        result_append(result, &spike_keys.comparison_method, "%s",
                      text_in(entry, &spike_keys.method));
        TRY(score_vector(c, found, cosines + i));
        agreements[i] = copy_with_own_sign(c, found, estimates + i * n);
        amplitudes[i] = number_in(entry, &spike_keys.amplitude);
        seconds[i] = number_in(entry, &seconds_key);
    }
    return PLANTED_OK;
}

static planted_status run_rivals(Comparison *c) {
    const SpikeOptions *options = spike_options(c->job->options);
    const int own =
        choice_value(CHOICES(SPIKE_METHODS), text_in(c->job->result, &spike_keys.method));
    for (const Method *row = spike_methods; row < spike_methods + METHOD_COUNT; row++) {
        const SpikeMethod method = row->method;
        const bool is_wanted =
            options->compare || (method == METHOD_PCA && (options->with_pca || c->truth->count));
        if (!is_wanted || method == METHOD_AUTO || (int)method == own ||
            row->to_compare > need_met_by(c->prior))
            continue;
        TRY(run_rival(c, method));
        if (method == METHOD_PCA) TRY(report_pca(c, c->results[c->count - 1]));
    }
    return options->compare ? report_comparison(c) : PLANTED_OK;
}

planted_status compare_with_rivals(const Job *job, const Source *source, const planted_prior *prior,
                                   const Directions *truth) {
    planted_result *result = job->result;
    Comparison c = {job, source,  prior, truth, vector_in(result, &spike_keys.estimate, NULL),
                    1,   {result}};
    const double *average = vector_in(result, &spike_keys.average, NULL);
    if (truth->count) TRY(report_score(&c));
    /* A steady signal's rival is the average, and not PCA. */
    if (truth->count && average) {
        double cosine = NAN;
        TRY(score_vector(&c, average, &cosine));
        result_number(result, &spike_keys.average_cosine, cosine);
    }
    const planted_status status = average ? PLANTED_OK : run_rivals(&c);
    for (int i = 1; i < c.count; i++)
        planted_result_free(c.results[i]);
    return status;
}
