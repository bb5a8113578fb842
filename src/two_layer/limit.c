#include "two_layer/limit.h"

#include "base/pool.h"
#include "special/ode.h"

enum { STATE_MAX = HIDDEN_MAX * (2 * LINK_INPUTS_MAX + HIDDEN_MAX + 3) / 2 };
_Static_assert((int)STATE_MAX <= (int)ODE_SIZE_MAX, "the solver holds a student");

/* A budget: on a plateau, stability keeps the solver's steps to a few times the dimension. */
enum { SOLVER_STEPS_MAX = 20000 };

/* The means are float32, so numbers are followed to 1e-5 of their size, and to 1e-9 near zero. The
 * risk is linear in P, and is therefore known only down to this share of the teacher's mean
 * square. A smaller one is given as 0. */
static const double tolerance = 1e-5, small_number = 1e-4, risk_share_min = 1e-7;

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

static void rates(void *context, double time, const double *state, double *out) {
    Solution *s = context;
    const TwoLayerRule *rule = &s->model->rule;
    const int k = rule->indices;
    Student student, change;
    TwoLayerMeans means;
    (void)time;
    exchange(rule, &student, NULL, state);
    const TwoLayerStudent form = factored(rule, &student);
    kernels()->two_layer_means(rule, &form, &s->points, false, &means);
    s->last_risk = means.risk;
    for (int i = 0; i < rule->units; i++) {
        change.outputs[i] = -rule->output_step * means.outputs[i];
        for (int r = 0; r < k; r++)
            change.overlaps[i][r] = -rule->step * means.normals[i][r];
        for (int j = 0; j <= i; j++) {
            double shrinking = 0;
            for (int r = k; r <= k + i; r++)
                shrinking += means.normals[i][r] * form.loadings[j][r] +
                             means.normals[j][r] * form.loadings[i][r];
            change.gram[i][j] =
                rule->step * (rule->step * (double)rule->dim * means.noise[i][j] - shrinking);
        }
    }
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
        if ((s->has_failed = i == SOLVER_STEPS_MAX || !ode_advance(&ode))) break;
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
                    SOLVER_STEPS_MAX);
    else if (error > error_max)
        result_warn(result,
                    "the ODE's risk changes by up to %.0f%% under another quadrature rule, so read "
                    "its times as rough; a start further from symmetry would fix them",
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
    TRY(create_points(job, &model->rule, ODE_POINTS, &solutions[0].points));
    TRY(create_points(job, &model->rule, CHECK_POINTS, &solutions[1].points));
    TRY(pool_run(
        job, &(Tasks){"predicting", COUNT_OF(solutions), 2 * (double)records, solve, solutions}));
    result_number(job->result, &limit_keys.predicted_final_risk, solutions->risks[records - 1]);
    result_number(job->result, &limit_keys.predicted_hitting_time,
                  step_at_goal(model, solutions->risks, 1));
    report_error(model, &solutions[0], &solutions[1]);
    return PLANTED_OK;
}
