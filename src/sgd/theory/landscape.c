/* The loss and the drift that SGD sees, and what follows from them. */
#include "planted/theory.h"
#include "sgd/theory/generative.h"
#include "sgd/theory/monte_carlo.h"
#include "sgd/theory/population.h"
#include "sgd/theory/prediction.h"
#include "sgd/theory/steps.h"
#include "special/gegenbauer.h"

planted_options *planted_index_landscape_options_create(void) {
    return options_create(&index_landscape_schema);
}

typedef struct {
    Inputs inputs;
    Rule rule;
    bool is_symmetric; /* otherwise the population is the Gaussian's */
    Population population;
    double basin_edge;
} Setting;

static planted_status read_setting(const Job *job, const planted_matrix *data, Setting *s) {
    const IndexLandscapeOptions *options = index_landscape_options(job->options);
    const Law *law = &s->inputs.law;
    TRY(inputs_open(job, INPUTS_REQUEST(options), data, &s->inputs));
    s->is_symmetric = inputs_are_white(&s->inputs) && law_is_symmetric(law);
    if (options->given.samples && (s->is_symmetric || data))
        return BAD_CALL(
            job->error,
            OPTION("samples") " applies only to a law of inputs that is not spherically symmetric");
    TRY(rule_parse(job, MODEL_REQUEST(options), plain_rule_request(options->step), law, &s->rule));
    TRY(population_create(job, &s->rule.labels, s->rule.is_matched ? NULL : &s->rule.student,
                          s->is_symmetric ? law : &(Law){.kind = LAW_GAUSSIAN, .dim = law->dim},
                          &s->population));
    if (!s->rule.profile.information_exponent)
        return BAD_CALL(job->error, "%s no polynomial component up to degree %d",
                        s->rule.is_matched ? "the link has" : "the student and the teacher share",
                        EXPONENT_MAX);
    s->basin_edge = population_basin_edge(&s->population);
    report_profile(job, &s->rule, law);
    return PLANTED_OK;
}

/* A link such as sign has a landscape, but no slope for SGD to follow. */
static planted_status report_times(const Job *job, const Setting *s, const double *overlaps) {
    const IndexLandscapeOptions *options = index_landscape_options(job->options);
    Drift drift = {.exists = false};
    if (isfinite(s->rule.profile.critical_step))
        TRY(drift_create(job, &s->rule, &s->inputs.law, 0, true, &drift));
    if (!drift.exists) {
        result_warn(job->result, "SGD cannot follow this link's slope, which is zero or too large, "
                                 "so there are no times; give a smooth " OPTION("student"));
        return PLANTED_OK;
    }
    double *noises =
        result_new_vector(job->result, &index_landscape_keys.step_noise, options->points);
    TRY(job_memory(job));
    for (int64_t i = 0; i < options->points; i++)
        noises[i] = drift_at(&drift, overlaps[i]).noise;
    CourseRequest request = {&s->rule, &drift,
                             .start = GIVEN_OR(options, start_overlap, clear_start(&drift, NAN))};
    Course course;
    return report_prediction(job, &request, &course);
}

/* The largest C with drift(m) >= C (1 - m) (m - b)^(order - 1) above the edge b, on a grid. */
static void report_growth(const Job *job, const Setting *s) {
    enum { POINTS = 400 };
    const double trusted_ratio = 1e3; /* of a drift to its error, for three digits */
    const Population *p = &s->population;
    const int exponent = s->rule.profile.information_exponent,
              order = s->basin_edge > 0 && exponent < 2 ? 2 : exponent;
    const double d = (double)s->inputs.law.dim, b = s->basin_edge;
    double constant = INFINITY, tail = 0;
    for (int i = 1; i < POINTS; i++) {
        double noise = 0, m = b + (1 - b) * i / POINTS, drift = population_drift(p, m, &noise);
        if (drift > trusted_ratio * noise || drift < -noise)
            constant = fmin(constant, drift / ((1 - m) * pow(m - b, order - 1)));
    }
    for (int j = exponent + 1; j <= SPECTRUM_DEGREE; j++)
        tail += p->beta[j] * j * (j + d - 2) * gegenbauer_dip(j - 1, d + 2);
    result_number(job->result, &index_landscape_keys.lpg_order, order);
    result_number(job->result, &index_landscape_keys.lpg_constant, constant);
    result_number(job->result, &index_landscape_keys.lpg_tail, tail);
}

static double largest_gap(const double *a, const double *b, int64_t count) {
    double gap = 0;
    for (int64_t i = 0; i < count; i++)
        gap = fmax(gap, fabs(a[i] - b[i]));
    return gap;
}

static planted_status replace_by_samples(const Job *job, Setting *s, const double *overlaps,
                                         double *loss, double *drift) {
    const int64_t points = index_landscape_options(job->options)->points;
    result_vector(job->result, &index_landscape_keys.gaussian_loss, loss, points);
    result_vector(job->result, &index_landscape_keys.gaussian_drift, drift, points);
    TRY(sample_landscape(job, &s->rule, &s->inputs, overlaps, points, loss, drift, &s->basin_edge));
    result_number(job->result, &index_landscape_keys.loss_gap,
                  largest_gap(loss,
                              vector_in(job->result, &index_landscape_keys.gaussian_loss, NULL),
                              points));
    result_number(job->result, &index_landscape_keys.drift_gap,
                  largest_gap(drift,
                              vector_in(job->result, &index_landscape_keys.gaussian_drift, NULL),
                              points));
    return PLANTED_OK;
}

static planted_status landscape(const Job *job, const planted_matrix *inputs) {
    const IndexLandscapeOptions *options = index_landscape_options(job->options);
    const int64_t points = options->points;
    Setting *s = NEW(job->scratch, Setting, 1);
    double *overlaps = result_new_vector(job->result, &index_landscape_keys.overlap, points),
           *loss = result_new_vector(job->result, &index_landscape_keys.loss, points),
           *drift = result_new_vector(job->result, &index_landscape_keys.drift, points);
    double hermite[SPECTRUM_DEGREE + 1];
    TRY(job_memory(job));
    TRY(read_setting(job, inputs, s));
    for (int64_t i = 0; i < points; i++) {
        overlaps[i] = (double)(2 * i - (points - 1)) / (double)(points - 1);
        loss[i] = population_loss(&s->population, overlaps[i]);
        drift[i] = population_drift(&s->population, overlaps[i], NULL);
    }
    if (hermite_coefficients(&s->rule.labels, hermite))
        result_vector(job->result, &index_landscape_keys.hermite, hermite, COUNT_OF(hermite));
    result_vector(job->result, &index_landscape_keys.gegenbauer, s->population.beta,
                  COUNT_OF(s->population.beta));
    result_number(job->result, &index_landscape_keys.link_energy, s->population.energy);
    result_text(job->result, &index_landscape_keys.method,
                s->is_symmetric ? "quadrature" : "monte_carlo");
    report_growth(job, s);
    if (!s->is_symmetric) TRY(replace_by_samples(job, s, overlaps, loss, drift));
    result_number(job->result, &index_landscape_keys.basin_edge, s->basin_edge);
    result_number(job->result, &index_landscape_keys.basin_chance,
                  2 * overlap_tail(s->basin_edge, (double)s->inputs.law.dim));
    TRY(report_generative_exponent(job, &s->rule.teacher, s->rule.labels.noise));
    return report_times(job, s, overlaps);
}

planted_status planted_index_landscape(const planted_matrix *inputs, const planted_options *options,
                                       planted_result **result, planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &index_landscape_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? landscape(&job, inputs) : status);
}
