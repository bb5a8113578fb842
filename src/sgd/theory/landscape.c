/* The jobs that predict SGD from the population loss: its landscape, and the plan of a run. */
#include "base/matrix.h"
#include "sgd/theory/monte_carlo.h"
#include "planted/theory.h"
#include "special/gegenbauer.h"

#define SETTING_OPTIONS                                                                       \
    {TEXT_OPTION("link", "LINK", NULL, "The link (required): " LINK_NAMES)},                  \
        {TEXT_OPTION("inputs", "LAW", "gaussian", "The law of the inputs: " LAW_NAMES)},      \
        {INTEGER_OPTION("dim", 2, 1e12, NULL, "The dimension (required)")}, {                 \
        NUMBER_OPTION("step", POSITIVE, 1e30, NULL,                                           \
                      "The step size to predict times for (default: the paper's two phases)") \
    }

static const OptionSpec landscape_specs[] = {
    SETTING_OPTIONS,
    {NUMBER_OPTION(
        "start-overlap", -0.999, 0.999, NULL,
        "The overlap to predict times from (default: up to 2/sqrt(dim) above the basin's edge)")},
    {INTEGER_OPTION("points", 3, 1e5, "101", "Overlaps from -1 to 1 at which to give the curves")},
    {INTEGER_OPTION("samples", 100, 1e9, NULL,
                    "Monte Carlo samples (default: 200,000, or fewer above 10,000 dimensions)"),
     .needs = "inputs", .among = "cube|rademacher|laplace"},
    {CHOICE_OPTION("direction", "random|axis", "random",
                   "Where the true direction lies, which matters only without spherical symmetry")},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable landscape_table = {"landscape index", landscape_specs,
                                            COUNT_OF(landscape_specs)};

static const OptionSpec plan_specs[] = {
    SETTING_OPTIONS,
    {NUMBER_OPTION(
        "start-overlap", 0, 0.999, NULL,
        "The least start that the run should serve (default: a typical one inside the basin)")},
    {NUMBER_OPTION("confidence", 0.01, 0.999999, "0.95",
                   "The chance that at least one of the restarts begins that well")},
};
static const OptionTable plan_table = {"plan sgd", plan_specs, COUNT_OF(plan_specs)};

planted_options *planted_index_landscape_options_create(void) {
    return options_create(&landscape_table);
}

planted_options *planted_sgd_plan_options_create(void) {
    return options_create(&plan_table);
}

typedef struct {
    Link link;
    Law law;
    bool is_symmetric; /* otherwise the population is the Gaussian's */
    Population population;
    LinkProfile profile;
    double basin_edge;
} Setting;

static planted_status read_setting(const Job *job, const planted_matrix *inputs, Setting *s) {
    const planted_options *options = job->options;
    TRY(option_require(options, "link", job->error));
    if (inputs)
        TRY(matrix_check_finite(inputs, "the inputs", job->error));
    else
        TRY(option_require(options, "dim", job->error));
    if (inputs && (option_given(options, "inputs") || option_given(options, "dim")))
        return BAD_CALL(job->error, "your own inputs take the place of --inputs and --dim");
    if (inputs && (inputs->columns < 2 || inputs->rows < 20))
        return BAD_DATA(job->error, "the inputs need at least 20 rows and 2 columns");
    const int64_t dim = inputs ? inputs->columns : option_integer(options, "dim");
    TRY(link_parse(planted_options_get(options, "link"), dim, &s->link, job->error));
    TRY(law_parse(planted_options_get(options, "inputs"), dim, &s->law, job->error));
    s->is_symmetric = !inputs && law_is_symmetric(&s->law);
    TRY(population_create(job, &s->link,
                          s->is_symmetric ? &s->law : &(Law){.kind = LAW_GAUSSIAN, .dim = dim},
                          &s->population));
    TRY(profile_link(&s->link, &s->link, &s->law, &s->profile, job->error));
    if (!s->profile.information_exponent)
        return BAD_CALL(job->error, "the link has no polynomial component up to degree %d",
                        EXPONENT_MAX);
    s->basin_edge = population_basin_edge(&s->population);
    result_number(job->result, "dim", (double)dim);
    result_number(job->result, "information_exponent", s->profile.information_exponent);
    result_number(job->result, "critical_step", s->profile.critical_step);
    return PLANTED_OK;
}

/* Returns the steps to strong recovery. */
static double report_times(const Job *job, const Setting *s, double default_start) {
    const double goal = s->basin_edge < WEAK_OVERLAP ? WEAK_OVERLAP : STRONG_OVERLAP;
    const double given = option_number(job->options, "step"),
                 start = option_number_or(job->options, "start-overlap",
                                          fmin(default_start, goal - (goal - s->basin_edge) / 4));
    const Steps step = isnan(given) ? paper_steps(&s->profile, s->law.dim) : (Steps){given, given};
    const double weak = population_time(&s->population, start, WEAK_OVERLAP) / step.first;
    const double strong =
        weak +
        population_time(&s->population, fmax(start, WEAK_OVERLAP), STRONG_OVERLAP) / step.later;
    result_number(job->result, "step", step.first);
    result_number(job->result, "later_step", step.later);
    result_number(job->result, "start_overlap", start);
    result_number(job->result, "hitting_time", weak);
    result_number(job->result, "strong_hitting_time", strong);
    if (isinf(strong))
        result_warn(job->result,
                    "the drift is not positive all the way from overlap %.3g, so only noise could "
                    "bring recovery",
                    start);
    if (step.later > s->profile.critical_step / 2)
        result_warn(job->result, "the step is over half the critical step, where noise slows runs "
                                 "well below these predictions");
    return strong;
}

/* The largest C with drift(m) >= C (1 - m) (m - b)^(order - 1) above the edge b, on a grid. */
static void report_growth(const Job *job, const Setting *s) {
    enum { POINTS = 400 };
    const Population *p = &s->population;
    const int exponent = s->profile.information_exponent,
              order = s->basin_edge > 0 && exponent < 2 ? 2 : exponent;
    const double d = (double)s->law.dim, b = s->basin_edge;
    double constant = INFINITY, tail = 0;
    for (int i = 1; i < POINTS; i++) {
        double noise = 0, m = b + (1 - b) * i / POINTS, drift = population_drift(p, m, &noise);
        if (drift > 1e3 * noise || drift < -noise)
            constant = fmin(constant, drift / ((1 - m) * pow(m - b, order - 1)));
    }
    for (int j = exponent + 1; j <= SPECTRUM_DEGREE; j++)
        tail += p->beta[j] * j * (j + d - 2) * gegenbauer_dip(j - 1, d + 2);
    result_number(job->result, "lpg_order", order);
    result_number(job->result, "lpg_constant", constant);
    result_number(job->result, "lpg_tail", tail);
}

static double largest_gap(const double *a, const double *b, int64_t count) {
    double gap = 0;
    for (int64_t i = 0; i < count; i++)
        gap = fmax(gap, fabs(a[i] - b[i]));
    return gap;
}

static planted_status replace_by_samples(const Job *job, const planted_matrix *inputs, Setting *s,
                                         const double *overlaps, double *loss, double *drift) {
    const int64_t points = option_integer(job->options, "points");
    result_vector(job->result, "gaussian_loss", loss, points);
    result_vector(job->result, "gaussian_drift", drift, points);
    TRY(sample_landscape(job, &s->link, &s->law, inputs, overlaps, points, loss, drift,
                         &s->basin_edge));
    result_number(
        job->result, "loss_gap",
        largest_gap(loss, planted_result_vector(job->result, "gaussian_loss", NULL), points));
    result_number(
        job->result, "drift_gap",
        largest_gap(drift, planted_result_vector(job->result, "gaussian_drift", NULL), points));
    return PLANTED_OK;
}

static planted_status landscape(const Job *job, const planted_matrix *inputs) {
    const int64_t points = option_integer(job->options, "points");
    Setting *s = NEW(job->scratch, Setting, 1);
    double *overlaps = result_new_vector(job->result, "overlap", points),
           *loss = result_new_vector(job->result, "loss", points),
           *drift = result_new_vector(job->result, "drift", points);
    double hermite[SPECTRUM_DEGREE + 1];
    TRY(job_memory(job));
    TRY(read_setting(job, inputs, s));
    for (int64_t i = 0; i < points; i++) {
        overlaps[i] = (double)(2 * i - (points - 1)) / (double)(points - 1);
        loss[i] = population_loss(&s->population, overlaps[i]);
        drift[i] = population_drift(&s->population, overlaps[i], NULL);
    }
    if (hermite_coefficients(&s->link, hermite))
        result_vector(job->result, "hermite", hermite, COUNT_OF(hermite));
    result_vector(job->result, "gegenbauer", s->population.beta, COUNT_OF(s->population.beta));
    result_number(job->result, "link_energy", s->population.energy);
    result_text(job->result, "method", s->is_symmetric ? "quadrature" : "monte_carlo");
    report_growth(job, s);
    if (!s->is_symmetric) TRY(replace_by_samples(job, inputs, s, overlaps, loss, drift));
    result_number(job->result, "basin_edge", s->basin_edge);
    result_number(job->result, "basin_chance", 2 * overlap_tail(s->basin_edge, (double)s->law.dim));
    report_times(job, s, s->basin_edge + 2 / sqrt((double)s->law.dim));
    return PLANTED_OK;
}

static planted_status plan(const Job *job) {
    Setting *s = NEW(job->scratch, Setting, 1);
    TRY(job_memory(job));
    TRY(read_setting(job, NULL, s));
    const double d = (double)s->law.dim, median_normal = 0.6745;
    /* With no linear part, a start near the edge is ruled by noise, not by the drift. */
    const double margin = s->profile.information_exponent == 1 && s->basin_edge == 0 ? median_normal
                          : s->profile.information_exponent == 2                     ? 1
                                                                                     : 2;
    const double steps = report_times(job, s, s->basin_edge + margin / sqrt(d));
    const double chance = 2 * overlap_tail(planted_result_number(job->result, "start_overlap"), d);
    result_number(job->result, "steps", ceil(steps));
    result_number(job->result, "start_chance", chance);
    result_number(
        job->result, "restarts",
        fmax(1, ceil(log1p(-option_number(job->options, "confidence")) / log1p(-chance))));
    if (!s->is_symmetric)
        result_warn(
            job->result,
            "this plan takes the inputs for Gaussian, which holds unless the direction is sparse");
    return PLANTED_OK;
}

planted_status planted_index_landscape(const planted_matrix *inputs, const planted_options *options,
                                       planted_result **result, planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &landscape_table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? landscape(&job, inputs) : status);
}

planted_status planted_sgd_plan(const planted_options *options, planted_result **result,
                                planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &plan_table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? plan(&job) : status);
}
