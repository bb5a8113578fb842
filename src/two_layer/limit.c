#include "two_layer/limit.h"

#include "base/pool.h"
#include "special/ode.h"

enum { STATE_MAX = HIDDEN_MAX * (2 * LINK_INPUTS_MAX + HIDDEN_MAX + 3) / 2 };
_Static_assert((int)STATE_MAX <= (int)ODE_SIZE_MAX, "the solver holds a student");

/* Primes, for the ODE's lattice and for the one that checks it. A solver's step costs as the square
 * of the units, and with many the ODE is rough on any lattice, so it then takes a small one. */
static int lattice_prime(const TwoLayerRule *rule, bool is_check) {
    enum { FEW_UNITS = 4 };
    return rule->units <= FEW_UNITS ? (is_check ? 4093 : 8191) : (is_check ? 1021 : 2039);
}

/* A budget of about ten seconds. Stability keeps a solver's step to a few times the dimension. */
static int solver_steps_max(const TwoLayerRule *rule) {
    return 500 + 160000 / (4 + rule->units * rule->units);
}

/* Numbers are followed to 1e-4 of their size, which is below the quadrature's error, and to 1e-7
 * near zero. The risk is linear in P, and is therefore known only down to this share of the
 * teacher's mean square. A smaller one is given as 0. */
static const double tolerance = 1e-4, small_number = 1e-3, risk_share_min = 1e-6;

/* An error above this shows in a picture of the runs. */
static const double error_max = 0.1;

/* Copies a student to the solver's numbers, or back. Returns their count. */
static int exchange(const TwoLayerRule *rule, Student *student, double *out, const double *in) {
    int count = 0;
    for (int j = 0; j < rule->units; j++) {
        double *const parts[] = {&student->outputs[j], student->overlaps[j], student->gram[j]};
        const int sizes[] = {1, rule->indices, j + 1};
        for (int part = 0; part < COUNT_OF(parts); count += sizes[part++])
            if (out)
                COPY(out + count, parts[part], sizes[part]);
            else
                COPY(parts[part], in + count, sizes[part]);
    }
    return count;
}

typedef struct {
    const TwoLayer *model;
    const Student *start;
    TwoLayerPoints points;
    double *risks, *cosines; /* for each record; the cosines may be NULL */
    double last_risk;
    bool has_failed;
} Solution;

/* A plateau is where units are alike, and it is left at a time that the least difference between
 * them decides. So that the quadrature adds no difference, each unit's means are taken with that
 * unit first, and the others grouped by the output weights that they started with. */
static void order_from(const Solution *s, int unit, int *order) {
    const double *outputs = s->start->outputs;
    order[0] = unit;
    for (int j = 0, count = 1; j < s->model->rule.units; j++) {
        if (j == unit) continue;
        int at = count++;
        for (; at > 1 && outputs[order[at - 1]] > outputs[j]; at--)
            order[at] = order[at - 1];
        order[at] = j;
    }
}

static TwoLayerStudent reordered(const TwoLayerRule *rule, const TwoLayerStudent *form,
                                 const int *order) {
    const int k = rule->indices;
    TwoLayerStudent out = *form;
    for (int i = 0; i < rule->units; i++) {
        out.outputs[i] = form->outputs[order[i]];
        for (int r = 0; r < k + rule->units; r++)
            out.loadings[i][r] = form->loadings[order[i]][r < k ? r : k + order[r - k]];
    }
    return out;
}

/* Each entry of P gets half of its change from each of its two units. */
static void add_unit(Solution *s, const TwoLayerStudent *student, int unit, Student *change) {
    const TwoLayerRule *rule = &s->model->rule;
    const int k = rule->indices;
    int order[HIDDEN_MAX] = {0};
    order_from(s, unit, order);
    const TwoLayerStudent form = reordered(rule, student, order);
    TwoLayerMeans means;
    kernels()->two_layer_means(rule, &form, &s->points, false, &means);
    s->last_risk = means.risk;
    change->outputs[unit] = -rule->output_step * means.output;
    for (int r = 0; r < k; r++)
        change->overlaps[unit][r] = -rule->step * means.normals[r];
    for (int j = 0; j < rule->units; j++) {
        double half = rule->step * (double)rule->dim * means.noise[j] / 2;
        for (int r = k; r < k + rule->units; r++)
            half -= means.normals[r] * form.loadings[j][r];
        change->gram[larger(unit, order[j])][smaller(unit, order[j])] +=
            (j ? 1.0 : 2.0) * rule->step * half;
    }
}

static void rates(void *context, double time, const double *state, double *out) {
    Solution *s = context;
    const TwoLayerRule *rule = &s->model->rule;
    Student student, change = {.outputs = {0}};
    (void)time;
    exchange(rule, &student, NULL, state);
    const TwoLayerStudent form = factored(rule, &student);
    for (int unit = 0; unit < rule->units; unit++)
        add_unit(s, &form, unit, &change);
    exchange(rule, &change, out, NULL);
}

static void record(Solution *s, int64_t number, const double *state) {
    const TwoLayerRule *rule = &s->model->rule;
    Student student;
    exchange(rule, &student, NULL, state);
    s->risks[number] = student_risk(rule, &student, &s->points);
    if (s->cosines) student_cosines(rule, &student, s->cosines + number * rule->indices);
}

static planted_status solve(void *context, int64_t task, Worker *worker) {
    Solution *s = (Solution *)context + task;
    const TwoLayer *model = s->model;
    const double *times = model->record_steps, floor = risk_share_min * model->teacher_energy;
    Student start = *s->start;
    double state[ODE_SIZE_MAX];
    Ode ode = {
        exchange(&model->rule, &start, state, NULL), rates, s, tolerance, small_number, .step = 1};
    ode_start(&ode, 0, state);
    record(s, 0, state);
    int64_t next = 1;
    for (int i = 0; next < model->records && s->last_risk > floor; i++) {
        if ((s->has_failed = i == solver_steps_max(&model->rule) || !ode_advance(&ode))) break;
        const int64_t before = next;
        for (; next < model->records && times[next] <= ode.now.time; next++) {
            ode_state_at(&ode, times[next], state);
            record(s, next, state);
        }
        TRY(worker_advance(worker, (double)(next - before)));
    }
    s->has_failed |= !isfinite(s->last_risk);
    for (; next < model->records; next++) {
        record(s, next, ode.now.state);
        s->risks[next] = s->has_failed ? NAN : 0;
        for (int r = 0; s->has_failed && s->cosines && r < model->rule.indices; r++)
            s->cosines[next * model->rule.indices + r] = NAN;
    }
    return PLANTED_OK;
}

static void report_error(const TwoLayer *model, const Solution *first, const Solution *check) {
    planted_result *result = model->job->result;
    double error = 0;
    for (int64_t i = 0; i < model->records; i++)
        if (first->risks[i] > 0 && check->risks[i] > 0)
            error = fmax(error, fabs(first->risks[i] - check->risks[i]) /
                                    fmax(first->risks[i], model->goal_risk));
    result_number(result, &limit_keys.prediction_error, error);
    if (first->has_failed)
        result_warn(result, "the ODE ends early: it diverges, or needs more than %d solver steps",
                    solver_steps_max(&model->rule));
    else if (error > error_max)
        result_warn(result,
                    "the ODE's risk changes by up to %.0f%% under another quadrature rule, so read "
                    "it as rough, and trust the runs",
                    100 * error);
}

planted_status report_limit(const TwoLayer *model, const Student *start) {
    const Job *job = model->job;
    const int64_t records = model->records;
    Solution solutions[] = {
        {model, start, .risks = result_new_vector(job->result, &limit_keys.predicted_risk, records),
         .cosines = result_new_matrix(job->result, &limit_keys.predicted_cosines, PLANTED_FLOAT64,
                                      records, model->rule.indices)},
        {model, start, .risks = NEW(job->scratch, double, records)}};
    TRY(create_points(job, &model->rule, lattice_prime(&model->rule, false), true,
                      &solutions[0].points));
    TRY(create_points(job, &model->rule, lattice_prime(&model->rule, true), true,
                      &solutions[1].points));
    TRY(pool_run(
        job, &(Tasks){"predicting", COUNT_OF(solutions), 2 * (double)records, solve, solutions}));
    result_number(job->result, &limit_keys.predicted_final_risk, solutions->risks[records - 1]);
    result_number(job->result, &limit_keys.predicted_hitting_time,
                  step_at_goal(model, solutions->risks, 1));
    report_error(model, &solutions[0], &solutions[1]);
    return PLANTED_OK;
}
