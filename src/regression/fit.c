/* The table job. */
#include "regression/extension.h"
#include "regression/online/streamed_table.h"
#include "regression/online/table_sgd.h"
#include "regression/priors/field.h"
#include "regression/regression.h"
#include "regression/schemas.h"

planted_options *planted_index_options_create(void) {
    return options_create(&index_schema);
}

static planted_status fit(const Job *job, const planted_table *data, const planted_prior *prior,
                          planted_model *model) {
    const IndexOptions *options = index_options(job->options);
    const bool by_sgd = options->method == INDEX_SGD;
    const char *method = choice_name(CHOICES(INDEX_METHODS), options->method);
    Design design;
    Shape shape;
    if (by_sgd && !options->link)
        return BAD_CALL(job->error, OPTION("method sgd") " needs " OPTION("link"));
    if (options->monotone && options->link)
        return BAD_CALL(job->error,
                        OPTION("monotone true") " shapes a spline, so it excludes " OPTION("link"));
    TRY(check_extension(options, job->error));
    TRY(check_direction_prior(options, prior, job->error));
    result_text(job->result, &index_keys.method, method);
    if (by_sgd) TRY(sample_if_streamed(job, data, &data));
    TRY(design_build(job, data,
                     &(DesignRequest){options->target, options->columns, options->ignore,
                                      options->linear, options->factors, options->weights,
                                      options->offset, options->groups, options->missing,
                                      options->screen},
                     &design));
    TRY(find_field_shape(job, &design, prior, &shape));
    if (options->method != INDEX_AUTO)
        result_text(job->result, &index_keys.finding,
                    arena_print(job->scratch, "A direction for %s by %s, untested",
                                design.target->name, method));
    TRY(model_begin(model, MODEL_TERMS_MAX, job->error));
    if (options->link)
        TRY(model_set_link(model, model->terms, options->link, design.width - design.linear_width,
                           job->error));
    TRY(by_sgd ? table_sgd(job, options, &design, model)
               : regress(job, options, &design, prior, &shape, model));
    return report_field(job, &design, &shape);
}

planted_status planted_index_fit(const planted_table *data, const planted_options *options,
                                 planted_model **model, planted_result **result,
                                 planted_error *error) {
    return planted_index_fit_with_prior(data, NULL, options, model, result, error);
}

planted_status planted_index_fit_with_prior(const planted_table *data, const planted_prior *prior,
                                            const planted_options *options, planted_model **model,
                                            planted_result **result, planted_error *error) {
    Job job;
    planted_model *made = handle_create(sizeof *made);
    planted_status status = job_begin(&job, &index_schema, options, result, error);
    if (status == PLANTED_OK) status = made ? fit(&job, data, prior, made) : NO_MEMORY(error);
    return model_hand_over(job_end(&job, status), made, model);
}
