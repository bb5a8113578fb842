/* The SGD job: options in, an ensemble run, a report out. */
#include "sgd/run.h"

#include "sgd/summary.h"
#include "sgd/theory/course.h"
#include "sgd/theory/steps.h"

planted_options *planted_sgd_options_create(void) {
    return options_create(&sgd_schema);
}

/* Samples in a run, which are counted in 63 bits. */
static const double samples_max = 1e18;

/* The schedule is tried on every early step, and then at even spaces. */
static planted_status check_schedule(Ensemble *e) {
    enum { POINTS = 500 };
    e->least_factor = 1;
    for (int64_t i = 0; e->rule.request.schedule && i < smaller(2 * POINTS, 2 * e->steps); i++) {
        const int64_t point = i / 2, count = smaller(POINTS, e->steps);
        const double t = i % 2 ? (double)point : record_step((double)(e->steps - 1), point, count),
                     factor = rule_factor(&e->rule, t);
        if (!(factor >= 0 && isfinite(factor)))
            return BAD_CALL(e->job->error,
                            OPTION("schedule") " must be a number of 0 or more at every step, but "
                                               "is %g at t = %.0f",
                            factor, t);
        /* A few idle steps, as at the ends of a cosine, lose nothing to rounding. */
        if (i % 2 == 0 && point > 0 && 10 * point < 9 * count)
            e->least_factor = fmin(e->least_factor, factor);
    }
    return PLANTED_OK;
}

static planted_status read_options(const Job *job, Ensemble *e) {
    const SgdOptions *options = sgd_options(job->options);
    *e = (Ensemble){.job = job,
                    .first_trial = options->first_trial - 1,
                    .trials = options->trials,
                    .stop = options->stop,
                    .steps = options->steps,
                    .clip = GIVEN_OR(options, clip, 0),
                    .start_overlap = options->start_overlap,
                    .axis_direction = options->direction == DIRECTION_AXIS};
    if ((double)options->steps * (double)options->batch > samples_max)
        return BAD_CALL(job->error, "a run would pass the limit of %g samples", samples_max);
    TRY(inputs_open(job, INPUTS_REQUEST(options), options->data, &e->inputs));
    TRY(rule_parse(job, MODEL_REQUEST(options), RULE_REQUEST(options), &e->inputs.law, &e->rule));
    e->is_signed = options->recovery == RECOVERY_AUTO ? !e->rule.is_even
                                                      : options->recovery == RECOVERY_SIGNED;
    result_number(job->result, &sgd_keys.dim, (double)e->inputs.law.dim);
    result_text(job->result, &sgd_keys.recovery, e->is_signed ? "signed" : "unsigned");
    return check_schedule(e);
}

static planted_status set_steps(Ensemble *e, Drift *drift) {
    const Job *job = e->job;
    const char *source = NULL;
    if (sgd_options(job->options)->predict || steps_need_drift(&e->rule))
        TRY(drift_create(job, &e->rule, &e->inputs.law, inputs_aligned_spike(&e->inputs),
                         e->start_overlap < 0, drift));
    TRY(choose_steps(&e->rule, drift, e->inputs.law.dim, e->start_overlap, &e->step, &source,
                     job->error));
    const int exponent = e->rule.profile.information_exponent;
    result_number(job->result, &sgd_keys.information_exponent, exponent ? (double)exponent : NAN);
    result_number(job->result, &sgd_keys.critical_step, rule_critical_step(&e->rule));
    result_text(job->result, &sgd_keys.step_rule, source);
    result_number(job->result, &sgd_keys.step, e->step.first);
    result_number(job->result, &sgd_keys.later_step, e->step.later);
    return PLANTED_OK;
}

static planted_status allocate_results(const Job *job, Ensemble *e) {
    e->final_overlap = result_new_vector(job->result, &sgd_keys.final_overlap, e->trials);
    e->hitting_time = result_new_vector(job->result, &sgd_keys.hitting_time, e->trials);
    e->strong_hitting_time =
        result_new_vector(job->result, &sgd_keys.strong_hitting_time, e->trials);
    e->records = smaller(sgd_options(job->options)->records, e->steps + 1);
    if (e->records == 0) return job_memory(job);
    e->record_steps =
        report_record_steps(job->result, &sgd_keys.trajectory_steps, e->steps, e->records);
    e->trajectory = result_new_matrix(job->result, &sgd_keys.trajectory, PLANTED_FLOAT64,
                                      e->records, e->trials);
    return job_memory(job);
}

/* Independent coordinates are nearly Gaussian along a dense direction. A clip changes the drift. */
static bool drift_applies(const Ensemble *e, const Drift *drift) {
    return drift->exists && !drift->takes_gaussian && inputs_are_aligned(&e->inputs) &&
           e->clip == 0 && (law_is_symmetric(&e->inputs.law) || !e->axis_direction);
}

static planted_status predict(const Ensemble *e, const Drift *drift) {
    planted_result *result = e->job->result;
    CourseRequest request = {&e->rule, drift, e->step, .start = e->start_overlap};
    if (isnan(request.start)) {
        request.start = typical_start(drift);
    } else if (e->records && e->stop == STOP_NEVER) {
        request.count = e->records;
        request.times = e->record_steps;
        request.overlaps = result_new_vector(result, &sgd_keys.predicted_trajectory, e->records);
        TRY(job_memory(e->job));
    }
    const Course course = predict_course(request);
    result_number(result, &sgd_keys.predicted_start, request.start);
    result_number(result, &sgd_keys.predicted_hitting_time, course.weak);
    result_number(result, &sgd_keys.predicted_strong_hitting_time, course.strong);
    result_number(result, &sgd_keys.plateau, course.plateau);
    return PLANTED_OK;
}

static planted_status choose_engine(Ensemble *e, bool *reduced) {
    const Job *job = e->job;
    const SgdOptions *options = sgd_options(job->options);
    const bool reduces = law_is_symmetric(&e->inputs.law) && inputs_are_aligned(&e->inputs);
    if (options->engine == ENGINE_REDUCED && !reduces)
        return BAD_CALL(
            job->error,
            OPTION("engine reduced") " needs a spherically symmetric law (gaussian, "
                                     "sphere, ball or student:DOF), with no correlation, "
                                     "and any spike along the true direction");
    *reduced = reduces && !options->track_sparsity && options->engine != ENGINE_FULL;
    if (options->track_sparsity)
        e->sparsity = result_new_vector(job->result, &sgd_keys.largest_sparsity, e->trials);
    if (!*reduced)
        e->final_sparsity = result_new_vector(job->result, &sgd_keys.final_sparsity, e->trials);
    result_text(job->result, &sgd_keys.engine, *reduced ? "reduced" : "full");
    return job_memory(job);
}

/* With `has_theory`, it is a rehearsal. */
static planted_status run(const Job *job, bool *has_theory) {
    const SgdOptions *options = sgd_options(job->options);
    Ensemble *e = NEW(job->scratch, Ensemble, 1);
    Drift drift = {.exists = false};
    bool reduced = false;
    TRY(job_memory(job));
    TRY(read_options(job, e));
    if (has_theory) e->steps = 0;
    TRY(set_steps(e, &drift));
    bool has_warned =
        warn_of_rule(job, &e->rule, e->clip > 0 ? 0 : e->step.later * e->least_factor);
    TRY(allocate_results(job, e));
    TRY(choose_engine(e, &reduced));
    if (options->predict && drift_applies(e, &drift)) {
        if (has_theory)
            *has_theory = true;
        else
            TRY(predict(e, &drift));
        has_warned = has_warned || warn_of_stall(job, &e->rule, &drift, e->step, e->start_overlap,
                                                 ensemble_goal(e));
    }
    TRY(reduced ? run_reduced_engine(e) : run_full_engine(e));
    if (options->predict && !options->given.step && !has_warned) explain_failure(e, &drift);
    return summarise_ensemble(e);
}

planted_status planted_sgd_run(const planted_options *options, planted_result **result,
                               planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &sgd_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? run(&job, NULL) : status);
}

planted_status sgd_rehearse(const planted_options *options, bool *has_theory,
                            planted_result **result, planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &sgd_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? run(&job, has_theory) : status);
}
