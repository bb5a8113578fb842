#include "spike/recover.h"

#include "spike/detection/judge.h"
#include "spike/fitted/fit.h"
#include "spike/report/report.h"
#include "spike/report/samples.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/scan.h"
#include "spike/steady/steady.h"

/* The user's shape, or else the prior's, or else a flat one. */
static planted_status sample_shape(const Job *job, const planted_prior *prior, int64_t length,
                                   Shape *shape) {
    const char *text = spike_options(job->options)->shape;
    *shape = prior ? prior->shape : (Shape){1, {length}};
    return !text || (shape_parse(text, shape) && shape_size(shape) == length)
               ? PLANTED_OK
               : BAD_CALL(job->error,
                          OPTION("shape") " %s does not hold the %" PRId64 " numbers of a signal",
                          text, length);
}

static planted_status observe(const Job *job, const SpikeSettings *settings, const Source *source,
                              const planted_prior *prior, Observation *observation) {
    const SpikeOptions *options = spike_options(job->options);
    Shape shape;
    TRY(sample_shape(job, prior, source->length, &shape));
    if (!source->rows) {
        if (options->given.center || options->given.column_noise || options->background ||
            settings->steady)
            return BAD_CALL(
                job->error,
                "an operator has no rows to centre, rescale, average or set against a background");
        TRY(observe_operator(job, settings, source->apply, source->context, source->length,
                             source->freedom, observation));
        observation->shape = shape_squeezed(&shape);
        return PLANTED_OK;
    }

    TRY(observe_matrix(job, settings, source->rows, options->background, source->share, &shape,
                       observation));
    warn_of_noise(observation);
    return PLANTED_OK;
}

static planted_status check_count(const Observation *o) {
    const double directions =
        fmin((double)o->active_count, o->model == MODEL_WIGNER ? INFINITY : o->freedom);
    const int asked = o->settings->components;
    return asked <= fmax(1, directions)
               ? PLANTED_OK
               : BAD_DATA(o->job->error,
                          OPTION("components %d") " is too many: these data vary in at most %.0f "
                                                  "directions",
                          asked, directions);
}

static planted_status solve(Problem *problem, Solution **solutions) {
    const SpikeSettings *settings = problem->observation->settings;
    if (settings->steady || !settings->tested) {
        TRY(solutions_create(problem, solutions));
        return (settings->steady ? solve_steady : method_row(problem->options->method)->solve)(
            problem, *solutions);
    }
    TRY(solve_and_judge(problem, solutions));
    return (*solutions)->is_unfounded ? suggest_steady(problem) : PLANTED_OK;
}

planted_status recover(const Job *job, const Source *source, const planted_prior *prior) {
    const SpikeOptions *options = spike_options(job->options);
    const SpikeSettings settings = spike_settings(options);
    Observation observation;
    Solution *solutions = NULL;
    TRY(observe(job, &settings, source, prior, &observation));
    TRY(check_count(&observation));
    Problem problem = {job,
                       options,
                       &observation,
                       prior,
                       &(Bank){0},
                       &(TemplateScan){.quadratic_forms = NULL},
                       &(Candidates){0},
                       &(Candidates){0},
                       .count = settings.components};
    TRY(solve(&problem, &solutions));
    TRY(report_solutions(&problem, solutions));
    return fit_recovery(&problem, solutions, source->recovery);
}
