/* The SGD job: options in, an ensemble run, a report out. */
#include "planted/sgd.h"

#include "base/order.h"
#include "sgd/ensemble.h"
#include "sgd/schemas.h"

planted_options *planted_sgd_options_create(void) {
    return options_create(&sgd_schema);
}

static planted_status choose_steps(const Job *job, Ensemble *e) {
    const SgdOptions *options = sgd_options(job->options);
    const bool given = options->given.step;
    LinkProfile profile;
    planted_status status =
        profile_link(&e->teacher, options->given.student ? &e->student : &e->teacher, &e->law,
                     &profile, job->error);
    if (status != PLANTED_OK && !given) return status;
    if (status != PLANTED_OK) profile = (LinkProfile){0, NAN, NAN};
    if (!given && !profile.information_exponent)
        return BAD_CALL(job->error,
                        "the student and the teacher share no polynomial component up to degree "
                        "%d, so SGD has no drift; give " OPTION("step") " to run it anyway",
                        EXPONENT_MAX);
    e->step = given ? (Steps){options->step, options->step} : paper_steps(&profile, e->law.dim);
    e->step.later = GIVEN_OR(options, later_step, e->step.later);
    if (e->step.later > profile.critical_step && e->clip == 0)
        result_warn(job->result,
                    "the step %.3g is above the critical step %.3g, so runs will wander; lower it, "
                    "or try " OPTION("clip") " 0.05",
                    e->step.later, profile.critical_step);
    result_number(job->result, &sgd_keys.information_exponent,
                  profile.information_exponent ? (double)profile.information_exponent : NAN);
    result_number(job->result, &sgd_keys.critical_step, profile.critical_step);
    result_number(job->result, &sgd_keys.step, e->step.first);
    result_number(job->result, &sgd_keys.later_step, e->step.later);
    return PLANTED_OK;
}

static planted_status read_options(const Job *job, Ensemble *e) {
    const SgdOptions *options = sgd_options(job->options);
    *e = (Ensemble){.job = job,
                    .first_trial = options->first_trial - 1,
                    .trials = options->trials,
                    .stop = options->stop,
                    .steps = options->steps,
                    .label_noise = options->label_noise,
                    .clip = GIVEN_OR(options, clip, 0),
                    .start_overlap = options->start_overlap,
                    .axis_direction = options->direction == DIRECTION_AXIS};
    const int64_t dim = options->dim;
    TRY(law_parse(options->inputs, dim, &e->law, job->error));
    TRY(link_parse(options->link, dim, &e->teacher, job->error));
    TRY(link_parse(GIVEN_OR(options, student, options->link), dim, &e->student, job->error));
    return choose_steps(job, e);
}

static planted_status allocate_results(const Job *job, Ensemble *e) {
    e->final_overlap = result_new_vector(job->result, &sgd_keys.final_overlap, e->trials);
    e->hitting_time = result_new_vector(job->result, &sgd_keys.hitting_time, e->trials);
    e->strong_hitting_time =
        result_new_vector(job->result, &sgd_keys.strong_hitting_time, e->trials);
    e->records = smaller(sgd_options(job->options)->records, e->steps + 1);
    if (e->records == 0) return job_memory(job);
    double *times = result_new_vector(job->result, &sgd_keys.trajectory_steps, e->records);
    e->trajectory = result_new_matrix(job->result, &sgd_keys.trajectory, PLANTED_FLOAT64,
                                      e->records, e->trials);
    TRY(job_memory(job));
    for (int64_t i = 1; i < e->records; i++)
        times[i] = record_step((double)e->steps, i, e->records);
    e->record_steps = times;
    return PLANTED_OK;
}

/* Above this squared 4-norm, one coordinate holds at least 64% of theta's energy. From this many
 * dimensions on, fewer than one uniform direction in a thousand has such a norm. */
static const double on_axis = 0.8;
enum { ON_AXIS_DIM_MIN = 12 };

static void summarise(const Ensemble *e) {
    int64_t recovered = 0, broken = 0, stuck = 0;
    for (int64_t i = 0; i < e->trials; i++) {
        recovered += fabs(e->final_overlap[i]) >= STRONG_OVERLAP;
        broken += isnan(e->final_overlap[i]) != 0;
        stuck += e->final_sparsity && e->law.dim >= ON_AXIS_DIM_MIN &&
                 e->final_sparsity[i] > on_axis && fabs(e->final_overlap[i]) < WEAK_OVERLAP;
    }
    if (stuck)
        result_warn(e->job->result,
                    "%" PRId64 " trials are stuck on a coordinate axis, where inputs that are not "
                    "spherically symmetric can have false minima",
                    stuck);
    result_number(e->job->result, &sgd_keys.recovered, (double)recovered / (double)e->trials);
    if (broken)
        result_warn(e->job->result,
                    "%" PRId64
                    " trials have no overlap: the link overflowed or was undefined on a sample",
                    broken);
}

static planted_status report_medians(const Ensemble *e) {
    planted_result *result = e->job->result;
    double *scratch = NEW(e->job->scratch, double, e->trials),
           *path = e->records ? result_new_vector(result, &sgd_keys.median_trajectory, e->records)
                              : NULL;
    TRY(job_memory(e->job));
    const struct {
        const NumberKey *key;
        const double *values;
    } medians[] = {{&sgd_keys.median_final_overlap, e->final_overlap},
                   {&sgd_keys.median_hitting_time, e->hitting_time},
                   {&sgd_keys.median_strong_hitting_time, e->strong_hitting_time},
                   {&sgd_keys.median_largest_sparsity, e->sparsity}};
    for (int i = 0; i < COUNT_OF(medians); i++)
        if (medians[i].values)
            result_number(result, medians[i].key,
                          censored_median(medians[i].values, e->trials, scratch));
    for (int64_t i = 0; i < e->records; i++)
        path[i] = censored_median(e->trajectory + i * e->trials, e->trials, scratch);
    return PLANTED_OK;
}

static planted_status run(const Job *job) {
    const SgdOptions *options = sgd_options(job->options);
    Ensemble ensemble;
    TRY(read_options(job, &ensemble));
    TRY(allocate_results(job, &ensemble));
    const bool tracks = options->track_sparsity, symmetric = law_is_symmetric(&ensemble.law);
    if (options->engine == ENGINE_REDUCED && !symmetric)
        return BAD_CALL(job->error,
                        OPTION("engine reduced") " needs a spherically symmetric law: gaussian, "
                                                 "sphere, ball or student:DOF");
    const bool reduced = symmetric && !tracks && options->engine != ENGINE_FULL;
    if (tracks)
        ensemble.sparsity =
            result_new_vector(job->result, &sgd_keys.largest_sparsity, ensemble.trials);
    if (!reduced)
        ensemble.final_sparsity =
            result_new_vector(job->result, &sgd_keys.final_sparsity, ensemble.trials);
    result_text(job->result, &sgd_keys.engine, reduced ? "reduced" : "full");
    TRY(reduced ? run_reduced_engine(&ensemble) : run_full_engine(&ensemble));
    summarise(&ensemble);
    return report_medians(&ensemble);
}

planted_status planted_sgd_run(const planted_options *options, planted_result **result,
                               planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &sgd_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? run(&job) : status);
}
