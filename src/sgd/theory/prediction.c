#include "sgd/theory/prediction.h"

#include "sgd/theory/steps.h"

void report_profile(const Job *job, const Rule *rule, const Law *law) {
    const int exponent = rule->profile.information_exponent;
    result_number(job->result, &prediction_keys.dim, (double)law->dim);
    result_number(job->result, &prediction_keys.information_exponent,
                  exponent ? (double)exponent : NAN);
    result_number(job->result, &prediction_keys.critical_step, rule_critical_step(rule));
}

planted_status report_prediction(const Job *job, CourseRequest *request, Course *course) {
    const Rule *rule = request->rule;
    const Drift *drift = request->drift;
    const char *source = NULL;
    TRY(choose_steps(rule, drift, (int64_t)drift->dim, request->start, &request->steps, &source,
                     job->error));
    *course = predict_course(*request);
    const Course noiseless = predict_course(
        (CourseRequest){rule, drift, request->steps, request->start, .ignores_noise = true});
    result_text(job->result, &prediction_keys.step_rule, source);
    result_number(job->result, &prediction_keys.step, request->steps.first);
    result_number(job->result, &prediction_keys.later_step, request->steps.later);
    result_number(job->result, &prediction_keys.start_overlap, request->start);
    result_number(job->result, &prediction_keys.hitting_time, course->weak);
    result_number(job->result, &prediction_keys.strong_hitting_time, course->strong);
    result_number(job->result, &prediction_keys.plateau, course->plateau);
    result_number(job->result, &prediction_keys.noiseless_hitting_time, noiseless.weak);
    result_number(job->result, &prediction_keys.noiseless_strong_hitting_time, noiseless.strong);
    if (drift->takes_gaussian)
        result_warn(job->result, "the law's tails leave SGD's noise no variance, so these are the "
                                 "times for Gaussian inputs, and a rare sample can undo a run");
    if (!warn_of_rule(job, rule, rule->request.schedule ? 0 : request->steps.later) &&
        !warn_of_stall(job, rule, drift, request->steps, request->start, STRONG_OVERLAP) &&
        isinf(course->strong))
        result_warn(
            job->result,
            "the drift is not positive all the way from overlap %.3g%s, so only noise could "
            "bring recovery",
            request->start, rule->request.schedule ? ", or the schedule ends too soon" : "");
    return PLANTED_OK;
}
