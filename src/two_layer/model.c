#include "two_layer/model.h"

#include "base/text.h"
#include "sgd/link_profile.h"
#include "sgd/records.h"

/* Saad and Solla's scaling is a step of order 1/d. */
static const double usual_step = 0.5;

/* A prime, for the lattice on which the many risks of runs are taken. */
enum { RISK_POINTS = 4093 };

static planted_status parse_numbers(const Job *job, const char *list, const char *option, int most,
                                    double *numbers, int *count) {
    char **items = text_split(job->scratch, list, count);
    TRY(job_memory(job));
    if (*count < 1 || *count > most)
        return BAD_CALL(job->error, "%s takes from 1 to %d numbers here, not %d", option, most,
                        *count);
    for (int i = 0; i < *count; i++) {
        const char *end = NULL;
        numbers[i] = text_number(items[i], &end);
        if (end == items[i] || *end || !isfinite(numbers[i]))
            return BAD_CALL(job->error, "%s takes numbers between commas, not '%.60s'", option,
                            items[i]);
    }
    return PLANTED_OK;
}

static planted_status read_start(const TwoLayerRequest *request, TwoLayer *model) {
    const int p = model->rule.units, k = model->rule.indices, diagonal = (int)smaller(p, k);
    Student *start = &model->start;
    double numbers[HIDDEN_MAX * LINK_INPUTS_MAX] = {0};
    int count = 1;
    TRY(parse_numbers(model->job, request->output_weights, OPTION("output-weights"), p, numbers,
                      &count));
    for (int j = 0; j < p; j++) {
        start->outputs[j] = numbers[j % count];
        start->gram[j][j] = square(request->start_norm);
    }
    if (!request->start_overlap) return PLANTED_OK;
    TRY(parse_numbers(model->job, request->start_overlap, OPTION("start-overlap"), p * k, numbers,
                      &count));
    if (count != 1 && count != diagonal && count != p * k)
        return BAD_CALL(model->job->error,
                        OPTION("start-overlap") " takes one number or %d for the diagonal, or all "
                                                "%d; got %d",
                        diagonal, p * k, count);
    for (int j = 0; j < p; j++)
        for (int r = 0; r < k; r++)
            start->overlaps[j][r] = count == p * k ? numbers[j * k + r]
                                    : j == r       ? numbers[j % count]
                                                   : 0;
    return PLANTED_OK;
}

/* At worst all units move as one, which divides a single unit's fastest step by the sum of v^2. */
static planted_status choose_step(const TwoLayerRequest *request, TwoLayer *model) {
    const Job *job = model->job;
    double step = request->step;
    if (isnan(step)) {
        const LinkProfile profile = profile_link(&(Labels){.link = &model->activation}, NULL,
                                                 &(Law){.kind = LAW_GAUSSIAN, .dim = request->dim});
        TRY(error_context(profile_check(&profile, job->error), job->error, OPTION("activation")));
        step = fmin(usual_step / (double)request->dim,
                    fastest_step(&profile) /
                        dot(model->start.outputs, model->start.outputs, HIDDEN_MAX));
    }
    model->rule.step = (float)step;
    result_number(job->result, &limit_keys.step, step);
    return PLANTED_OK;
}

static planted_status set_goal(double share, TwoLayer *model) {
    const TwoLayerPoints *points = &model->points;
    for (int64_t i = 0; i < points->count; i++)
        model->teacher_energy += points->weights[i] * square(points->labels[i]);
    model->goal_risk = share * model->teacher_energy;
    result_number(model->job->result, &limit_keys.goal_risk, model->goal_risk);
    return isfinite(model->goal_risk)
               ? PLANTED_OK
               : BAD_CALL(model->job->error,
                          "the teacher is undefined, or overflows, on some inputs");
}

planted_status two_layer_open(const Job *job, TwoLayerRequest request, TwoLayer *model) {
    *model = (TwoLayer){
        job,
        .rule = {&model->teacher, &model->activation, .dim = request.dim,
                 .output_step = (float)request.output_step,
                 .label_noise = (float)request.label_noise},
        .has_random_start = !request.start_overlap, .start_norm = request.start_norm,
        .steps = request.steps < 0 ? TWO_LAYER_STEPS_PER_DIM * request.dim : request.steps};
    TwoLayerRule *rule = &model->rule;
    TRY(teacher_parse(request.teacher, &model->teacher, &rule->indices, job->error));
    TRY(link_parse(request.activation, request.dim, &model->activation, job->error));
    rule->units = request.units ? (int)request.units : rule->indices;
    if (request.dim < rule->indices + rule->units)
        return BAD_CALL(job->error,
                        OPTION("dim") " must be at least the indices and the units together, %d",
                        rule->indices + rule->units);
    TRY(read_start(&request, model));
    TRY(choose_step(&request, model));
    model->records = smaller(request.records, model->steps + 1);
    model->record_steps = report_record_steps(job->result, &limit_keys.trajectory_steps,
                                              model->steps, model->records);
    result_number(job->result, &limit_keys.dim, (double)request.dim);
    result_number(job->result, &limit_keys.indices, rule->indices);
    result_number(job->result, &limit_keys.units, rule->units);
    result_number(job->result, &limit_keys.steps, (double)model->steps);
    TRY(create_points(job, rule, RISK_POINTS, false, &model->points));
    return set_goal(request.goal, model);
}

Student start_of_trial(const TwoLayer *model, int64_t trial) {
    Student start = model->start;
    Rng rng = rng_open((RngKey){model->job->seed, PURPOSE_START, (uint64_t)trial});
    for (int j = 0; model->has_random_start && j < model->rule.units; j++)
        for (int r = 0; r < model->rule.indices; r++)
            start.overlaps[j][r] =
                model->start_norm * rng_normal(&rng) / sqrt((double)model->rule.dim);
    return start;
}

/* A falling risk is nearly straight on a logarithmic scale. */
double step_at_goal(const TwoLayer *model, const double *risks, int64_t stride) {
    const double *steps = model->record_steps;
    for (int64_t i = 0; i < model->records; i++) {
        if (!(risks[i * stride] <= model->goal_risk)) continue;
        if (i == 0) return 0;
        const double before = risks[(i - 1) * stride];
        if (risks[i * stride] == 0) return steps[i];
        return ceil(steps[i - 1] + (steps[i] - steps[i - 1]) * log(before / model->goal_risk) /
                                       log(before / risks[i * stride]));
    }
    return NAN;
}
