#include "spike/recover.h"

#include "spike/detection/judge.h"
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
    if (!source->rows) {
        if (options->given.center || options->given.column_noise || options->background ||
            settings->steady)
            return BAD_CALL(
                job->error,
                "an operator has no rows to centre, rescale, average or set against a background");
        return observe_operator(job, settings, source->apply, source->context, source->length,
                                source->freedom, observation);
    }
    Shape shape;
    TRY(sample_shape(job, prior, source->length, &shape));
    TRY(observe_matrix(job, settings, source->rows, options->background, source->share, &shape,
                       observation));
    warn_of_noise(observation);
    return PLANTED_OK;
}

static planted_status solve(const Problem *problem, Solution *solution) {
    const SpikeSettings *settings = problem->observation->settings;
    if (settings->steady) return solve_steady(problem, solution);
    if (!settings->tested) return method_row(solution->method)->solve(problem, solution);
    TRY(solve_and_judge(problem, solution));
    return solution->is_unfounded ? suggest_steady(problem) : PLANTED_OK;
}

planted_status recover(const Job *job, const Source *source, const planted_prior *prior) {
    const SpikeOptions *options = spike_options(job->options);
    const SpikeSettings settings = spike_settings(options);
    Observation observation;
    TRY(observe(job, &settings, source, prior, &observation));
    const Problem problem = {job,   options,    &observation,
                             prior, &(Bank){0}, &(TemplateScan){.quadratic_forms = NULL}};
    Solution solution = {.method = options->method,
                         .direction = NEW(job->scratch, float, observation.length)};
    TRY(job_memory(job));
    TRY(solve(&problem, &solution));
    return report_solution(&problem, &solution);
}
