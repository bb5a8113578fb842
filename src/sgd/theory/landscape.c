/* The jobs that predict SGD from the population loss: its landscape, and the plan of a run. */
#include "base/matrix.h"
#include "planted/theory.h"
#include "sgd/schemas.h"
#include "sgd/theory/monte_carlo.h"
#include "special/gegenbauer.h"

planted_options *planted_index_landscape_options_create(void) {
    return options_create(&index_landscape_schema);
}

planted_options *planted_sgd_plan_options_create(void) {
    return options_create(&sgd_plan_schema);
}

/* Fewer rows of the user's own give standard errors that mean little. */
enum { ROWS_MIN = 20 };

/* The noise of a run moves the overlap by about 1/sqrt(d). A start this many times as far above the
 * basin's edge is ruled by the drift. */
static const double clear_margin = 2;

/* The options that both jobs have. */
typedef struct {
    const char *link, *inputs;
    int64_t dim;
    double step, start_overlap; /* NaN unless they are given */
} Request;

typedef struct {
    Request request;
    Link link;
    Law law;
    bool is_symmetric; /* otherwise the population is the Gaussian's */
    Population population;
    LinkProfile profile;
    double basin_edge;
} Setting;

static planted_status read_setting(const Job *job, const Request *request,
                                   const planted_matrix *inputs, Setting *s) {
    s->request = *request;
    if (inputs && (inputs->columns < 2 || inputs->rows < ROWS_MIN))
        return BAD_DATA(job->error, "the inputs need at least %d rows and 2 columns", ROWS_MIN);
    const int64_t dim = inputs ? inputs->columns : request->dim;
    TRY(link_parse(request->link, dim, &s->link, job->error));
    TRY(law_parse(request->inputs, dim, &s->law, job->error));
    s->is_symmetric = !inputs && law_is_symmetric(&s->law);
    TRY(population_create(job, &s->link,
                          s->is_symmetric ? &s->law : &(Law){.kind = LAW_GAUSSIAN, .dim = dim},
                          &s->population));
    TRY(profile_link(&s->link, &s->link, &s->law, &s->profile, job->error));
    if (!s->profile.information_exponent)
        return BAD_CALL(job->error, "the link has no polynomial component up to degree %d",
                        EXPONENT_MAX);
    s->basin_edge = population_basin_edge(&s->population);
    result_number(job->result, &prediction_keys.dim, (double)dim);
    result_number(job->result, &prediction_keys.information_exponent,
                  s->profile.information_exponent);
    result_number(job->result, &prediction_keys.critical_step, s->profile.critical_step);
    return PLANTED_OK;
}

/* Returns the steps to strong recovery. In few dimensions the default start could pass the goal, so
 * it lies at most three quarters of the way there from the edge. */
static double report_times(const Job *job, const Setting *s, double default_start) {
    const double goal = s->basin_edge < WEAK_OVERLAP ? WEAK_OVERLAP : STRONG_OVERLAP;
    const double given = s->request.step,
                 start = isnan(s->request.start_overlap)
                             ? fmin(default_start, goal - (goal - s->basin_edge) / 4)
                             : s->request.start_overlap;
    const Steps step = isnan(given) ? paper_steps(&s->profile, s->law.dim) : (Steps){given, given};
    const double weak = population_time(&s->population, start, WEAK_OVERLAP) / step.first;
    const double strong =
        weak +
        population_time(&s->population, fmax(start, WEAK_OVERLAP), STRONG_OVERLAP) / step.later;
    result_number(job->result, &prediction_keys.step, step.first);
    result_number(job->result, &prediction_keys.later_step, step.later);
    result_number(job->result, &prediction_keys.start_overlap, start);
    result_number(job->result, &prediction_keys.hitting_time, weak);
    result_number(job->result, &prediction_keys.strong_hitting_time, strong);
    if (isinf(strong))
        result_warn(job->result,
                    "the drift is not positive all the way from overlap %.3g, so only noise could "
                    "bring recovery",
                    start);
    if (step.later > fastest_step(&s->profile))
        result_warn(job->result, "the step is over half the critical step, where noise slows runs "
                                 "well below these predictions");
    return strong;
}

/* The largest C with drift(m) >= C (1 - m) (m - b)^(order - 1) above the edge b, on a grid. */
static void report_growth(const Job *job, const Setting *s) {
    enum { POINTS = 400 };
    const double trusted_ratio = 1e3; /* of a drift to its error, for three digits */
    const Population *p = &s->population;
    const int exponent = s->profile.information_exponent,
              order = s->basin_edge > 0 && exponent < 2 ? 2 : exponent;
    const double d = (double)s->law.dim, b = s->basin_edge;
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

static planted_status replace_by_samples(const Job *job, const planted_matrix *inputs, Setting *s,
                                         const double *overlaps, double *loss, double *drift) {
    const int64_t points = index_landscape_options(job->options)->points;
    result_vector(job->result, &index_landscape_keys.gaussian_loss, loss, points);
    result_vector(job->result, &index_landscape_keys.gaussian_drift, drift, points);
    TRY(sample_landscape(job, &s->link, &s->law, inputs, overlaps, points, loss, drift,
                         &s->basin_edge));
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

static planted_status check_inputs(const Job *job, const planted_matrix *inputs) {
    const IndexLandscapeOptions *options = index_landscape_options(job->options);
    if (!inputs)
        return options->given.dim ? PLANTED_OK : BAD_CALL(job->error, OPTION("dim") " is required");
    TRY(matrix_check_finite(inputs, "the inputs", job->error));
    if (options->given.inputs || options->given.dim)
        return BAD_CALL(job->error, "your own inputs take the place "
                                    "of " OPTION("inputs") " and " OPTION("dim"));
    return PLANTED_OK;
}

static planted_status landscape(const Job *job, const planted_matrix *inputs) {
    const IndexLandscapeOptions *options = index_landscape_options(job->options);
    const int64_t points = options->points;
    TRY(check_inputs(job, inputs));
    Setting *s = NEW(job->scratch, Setting, 1);
    double *overlaps = result_new_vector(job->result, &index_landscape_keys.overlap, points),
           *loss = result_new_vector(job->result, &index_landscape_keys.loss, points),
           *drift = result_new_vector(job->result, &index_landscape_keys.drift, points);
    double hermite[SPECTRUM_DEGREE + 1];
    TRY(job_memory(job));
    TRY(read_setting(job,
                     &(Request){options->link, options->inputs, options->dim, options->step,
                                options->start_overlap},
                     inputs, s));
    if (options->given.samples && law_is_symmetric(&s->law))
        return BAD_CALL(job->error,
                        OPTION("samples") " applies only "
                                          "with " OPTION("inputs cube|rademacher|laplace"));
    for (int64_t i = 0; i < points; i++) {
        overlaps[i] = (double)(2 * i - (points - 1)) / (double)(points - 1);
        loss[i] = population_loss(&s->population, overlaps[i]);
        drift[i] = population_drift(&s->population, overlaps[i], NULL);
    }
    if (hermite_coefficients(&s->link, hermite))
        result_vector(job->result, &index_landscape_keys.hermite, hermite, COUNT_OF(hermite));
    result_vector(job->result, &index_landscape_keys.gegenbauer, s->population.beta,
                  COUNT_OF(s->population.beta));
    result_number(job->result, &index_landscape_keys.link_energy, s->population.energy);
    result_text(job->result, &index_landscape_keys.method,
                s->is_symmetric ? "quadrature" : "monte_carlo");
    report_growth(job, s);
    if (!s->is_symmetric) TRY(replace_by_samples(job, inputs, s, overlaps, loss, drift));
    result_number(job->result, &index_landscape_keys.basin_edge, s->basin_edge);
    result_number(job->result, &index_landscape_keys.basin_chance,
                  2 * overlap_tail(s->basin_edge, (double)s->law.dim));
    report_times(job, s, s->basin_edge + clear_margin / sqrt((double)s->law.dim));
    return PLANTED_OK;
}

static planted_status plan(const Job *job) {
    const SgdPlanOptions *options = sgd_plan_options(job->options);
    Setting *s = NEW(job->scratch, Setting, 1);
    TRY(job_memory(job));
    TRY(read_setting(job,
                     &(Request){options->link, options->inputs, options->dim, options->step,
                                options->start_overlap},
                     NULL, s));
    const double d = (double)s->law.dim;
    /* With no linear part, a start near the edge is ruled by noise, not by the drift. */
    const double margin = s->profile.information_exponent == 1 && s->basin_edge == 0
                              ? MEDIAN_ABSOLUTE_NORMAL
                          : s->profile.information_exponent == 2 ? 1
                                                                 : clear_margin;
    const double steps = report_times(job, s, s->basin_edge + margin / sqrt(d));
    const double chance =
        2 * overlap_tail(number_in(job->result, &prediction_keys.start_overlap), d);
    result_number(job->result, &sgd_plan_keys.steps, ceil(steps));
    result_number(job->result, &sgd_plan_keys.start_chance, chance);
    result_number(job->result, &sgd_plan_keys.restarts,
                  fmax(1, ceil(log1p(-options->confidence) / log1p(-chance))));
    if (!s->is_symmetric)
        result_warn(
            job->result,
            "this plan takes the inputs for Gaussian, which holds unless the direction is sparse");
    return PLANTED_OK;
}

planted_status planted_index_landscape(const planted_matrix *inputs, const planted_options *options,
                                       planted_result **result, planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &index_landscape_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? landscape(&job, inputs) : status);
}

planted_status planted_sgd_plan(const planted_options *options, planted_result **result,
                                planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &sgd_plan_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? plan(&job) : status);
}
