/* The step, steps and restarts for a run of SGD. */
#include "planted/theory.h"
#include "sgd/records.h"
#include "sgd/theory/prediction.h"
#include "sgd/theory/steps.h"
#include "special/gegenbauer.h"

planted_options *planted_sgd_plan_options_create(void) {
    return options_create(&sgd_plan_schema);
}

static planted_status ask_for_overlaps(const Job *job, CourseRequest *request) {
    const SgdPlanOptions *options = sgd_plan_options(job->options);
    if (!options->given.steps)
        return options->given.records
                   ? BAD_CALL(job->error, OPTION("records") " applies only with " OPTION("steps"))
                   : PLANTED_OK;
    request->count = options->given.records ? smaller(options->records, options->steps + 1) : 1;
    if (options->given.records) {
        request->times = report_record_steps(job->result, &sgd_plan_keys.trajectory_steps,
                                             options->steps, request->count);
        request->overlaps =
            result_new_vector(job->result, &sgd_plan_keys.predicted_trajectory, request->count);
    } else {
        request->times = CLONE(job->scratch, double, &(double){(double)options->steps}, 1);
        request->overlaps = NEW(job->scratch, double, 1);
    }
    return job_memory(job);
}

static planted_status plan(const Job *job) {
    const SgdPlanOptions *options = sgd_plan_options(job->options);
    Rule *rule = NEW(job->scratch, Rule, 1);
    Law law;
    Drift drift;
    TRY(job_memory(job));
    TRY(law_parse(options->inputs, options->dim, &law, job->error));
    TRY(rule_parse(job, MODEL_REQUEST(options), RULE_REQUEST(options), &law, rule));
    TRY(drift_create(job, rule, &law, options->spike_strength, false, &drift));
    if (!drift.exists || isnan(rule->profile.critical_step))
        return BAD_CALL(job->error,
                        "the drift cannot be found: a link is undefined somewhere, or grows too "
                        "fast for the law's tails, or the student has no slope");
    report_profile(job, rule, &law);
    CourseRequest request = {rule, &drift,
                             .start = GIVEN_OR(options, start_overlap, typical_start(&drift))};
    Course course;
    TRY(ask_for_overlaps(job, &request));
    TRY(report_prediction(job, &request, &course));
    const double chance = 2 * overlap_tail(request.start, drift.dim);
    result_number(job->result, &sgd_plan_keys.steps, ceil(course.strong));
    result_number(job->result, &sgd_plan_keys.samples,
                  ceil(course.strong) * (double)options->batch);
    result_number(job->result, &sgd_plan_keys.start_chance, chance);
    result_number(job->result, &sgd_plan_keys.restarts,
                  fmax(1, ceil(log1p(-options->confidence) / log1p(-chance))));
    if (request.count)
        result_number(job->result, &sgd_plan_keys.predicted_overlap,
                      request.overlaps[request.count - 1]);
    if (!law_is_symmetric(&law))
        result_warn(
            job->result,
            "this plan takes the inputs for Gaussian, which holds unless the direction is sparse");
    return PLANTED_OK;
}

planted_status planted_sgd_plan(const planted_options *options, planted_result **result,
                                planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &sgd_plan_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? plan(&job) : status);
}
