/* The SGD job: options in, an ensemble run, a report out. */
#include "planted/sgd.h"

#include "sgd/ensemble.h"

static const OptionSpec specs[] = {
    {TEXT_OPTION("link", "LINK", NULL, "The teacher's link (required): " LINK_NAMES)},
    {TEXT_OPTION("student", "LINK", NULL, "The link that SGD fits (default: the teacher's)")},
    {TEXT_OPTION("inputs", "LAW", "gaussian", "The law of the inputs: " LAW_NAMES)},
    {INTEGER_OPTION("dim", 2, 1e12, NULL, "The dimension (required)")},
    {INTEGER_OPTION("trials", 1, 1e8, "16", "Independent runs, each with a fresh direction")},
    {INTEGER_OPTION("first-trial", 1, 1e15, "1",
                    "The number of the first run, to repeat or extend a set")},
    {INTEGER_OPTION("steps", 0, 1e15, SPELT(DEFAULT_STEPS),
                    "Steps in a run, each on a fresh sample")},
    {CHOICE_OPTION("stop", "never|weak|strong", "never",
                   "End a run soon after its overlap reaches 0.5, or 0.99")},
    {NUMBER_OPTION(
        "step", POSITIVE, 1e30, NULL,
        "The step size (default: the paper's two phases, from the information exponent)")},
    {NUMBER_OPTION("later-step", POSITIVE, 1e30, NULL,
                   "The step size after weak recovery (default: --step, if that is given)")},
    {NUMBER_OPTION("label-noise", 0, 1e30, "0",
                   "Standard deviation of Gaussian noise on the labels")},
    {NUMBER_OPTION("clip", POSITIVE, 1e30, NULL, "The longest tangent step (default: no limit)")},
    {NUMBER_OPTION("start-overlap", -1, 1, NULL,
                   "The overlap at the start (default: uniform on the half-sphere)")},
    {CHOICE_OPTION("direction", "random|axis", "random", "Where the true direction lies")},
    {CHOICE_OPTION("engine", "auto|full|reduced", "auto",
                   "full simulates every coordinate; reduced only the overlap, exactly, for a "
                   "spherically symmetric law; auto takes reduced where it can")},
    {SWITCH_OPTION("track-sparsity", "false", "Report each run's largest squared 4-norm of theta"),
     .needs = "engine", .among = "auto|full"},
    {INTEGER_OPTION("records", 2, 1e7, NULL,
                    "Evenly spaced times at which to record the overlaps")},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"sgd", specs, COUNT_OF(specs)};

planted_options *planted_sgd_options_create(void) {
    return options_create(&table);
}

static planted_status choose_steps(const Job *job, Ensemble *e) {
    const planted_options *options = job->options;
    const bool given = option_given(options, "step");
    LinkProfile profile;
    planted_status status =
        profile_link(&e->teacher, option_given(options, "student") ? &e->student : &e->teacher,
                     &e->law, &profile, job->error);
    if (status != PLANTED_OK && !given) return status;
    if (status != PLANTED_OK) profile = (LinkProfile){0, NAN, NAN};
    if (!given && !profile.information_exponent)
        return BAD_CALL(job->error,
                        "the student and the teacher share no polynomial component up to degree "
                        "%d, so SGD has no drift; give --step to run it anyway",
                        EXPONENT_MAX);
    e->step = given ? (Steps){option_number(options, "step"), option_number(options, "step")}
                    : paper_steps(&profile, e->law.dim);
    e->step.later = option_number_or(options, "later-step", e->step.later);
    if (e->step.later > profile.critical_step && e->clip == 0)
        result_warn(job->result,
                    "the step %.3g is above the critical step %.3g, so runs will wander; lower it, "
                    "or try --clip 0.05",
                    e->step.later, profile.critical_step);
    result_number(job->result, "information_exponent",
                  profile.information_exponent ? (double)profile.information_exponent : NAN);
    result_number(job->result, "critical_step", profile.critical_step);
    result_number(job->result, "step", e->step.first);
    result_number(job->result, "later_step", e->step.later);
    return PLANTED_OK;
}

static planted_status read_options(const Job *job, Ensemble *e) {
    const planted_options *options = job->options;
    TRY(option_require(options, "link", job->error));
    TRY(option_require(options, "dim", job->error));
    *e = (Ensemble){.job = job,
                    .first_trial = option_integer(options, "first-trial") - 1,
                    .trials = option_integer(options, "trials"),
                    .stop = (Stop)option_choice(options, "stop"),
                    .steps = option_integer(options, "steps"),
                    .label_noise = option_number(options, "label-noise"),
                    .clip = option_number_or(options, "clip", 0),
                    .start_overlap = option_number(options, "start-overlap"),
                    .axis_direction = option_is(options, "direction", "axis")};
    const int64_t dim = option_integer(options, "dim");
    TRY(law_parse(planted_options_get(options, "inputs"), dim, &e->law, job->error));
    TRY(link_parse(planted_options_get(options, "link"), dim, &e->teacher, job->error));
    TRY(link_parse(
        planted_options_get(options, option_given(options, "student") ? "student" : "link"), dim,
        &e->student, job->error));
    return choose_steps(job, e);
}

static planted_status allocate_results(const Job *job, Ensemble *e) {
    e->final_overlap = result_new_vector(job->result, "final_overlap", e->trials);
    e->hitting_time = result_new_vector(job->result, "hitting_time", e->trials);
    e->strong_hitting_time = result_new_vector(job->result, "strong_hitting_time", e->trials);
    e->records = smaller(option_integer(job->options, "records"), e->steps + 1);
    if (e->records == 0) return job_memory(job);
    double *times = result_new_vector(job->result, "trajectory_steps", e->records);
    e->trajectory =
        result_new_matrix(job->result, "trajectory", PLANTED_FLOAT64, e->records, e->trials);
    TRY(job_memory(job));
    for (int64_t i = 1; i < e->records; i++)
        times[i] = record_step((double)e->steps, i, e->records);
    e->record_steps = times;
    return PLANTED_OK;
}

static void summarise(const Ensemble *e) {
    /* One coordinate holds most of such a theta. In few dimensions that can be chance. */
    const double on_axis = 0.8;
    int64_t recovered = 0, broken = 0, stuck = 0;
    for (int64_t i = 0; i < e->trials; i++) {
        recovered += fabs(e->final_overlap[i]) >= STRONG_OVERLAP;
        broken += isnan(e->final_overlap[i]) != 0;
        stuck += e->final_sparsity && e->law.dim >= 12 && e->final_sparsity[i] > on_axis &&
                 fabs(e->final_overlap[i]) < WEAK_OVERLAP;
    }
    if (stuck)
        result_warn(e->job->result,
                    "%" PRId64 " trials are stuck on a coordinate axis, where inputs that are not "
                    "spherically symmetric can have false minima",
                    stuck);
    result_number(e->job->result, "recovered", (double)recovered / (double)e->trials);
    if (broken)
        result_warn(e->job->result,
                    "%" PRId64
                    " trials have no overlap: the link overflowed or was undefined on a sample",
                    broken);
}

static planted_status run(const Job *job) {
    Ensemble ensemble;
    TRY(read_options(job, &ensemble));
    TRY(allocate_results(job, &ensemble));
    const bool tracks = option_is(job->options, "track-sparsity", "true"),
               symmetric = law_is_symmetric(&ensemble.law);
    if (option_is(job->options, "engine", "reduced") && !symmetric)
        return BAD_CALL(job->error, "--engine reduced needs a spherically symmetric law: gaussian, "
                                    "sphere, ball or student:DOF");
    const bool reduced = symmetric && !tracks && !option_is(job->options, "engine", "full");
    if (tracks)
        ensemble.sparsity = result_new_vector(job->result, "largest_sparsity", ensemble.trials);
    if (!reduced)
        ensemble.final_sparsity = result_new_vector(job->result, "final_sparsity", ensemble.trials);
    result_text(job->result, "engine", reduced ? "reduced" : "full");
    TRY(reduced ? run_reduced_engine(&ensemble) : run_full_engine(&ensemble));
    summarise(&ensemble);
    return PLANTED_OK;
}

planted_status planted_sgd_run(const planted_options *options, planted_result **result,
                               planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? run(&job) : status);
}
