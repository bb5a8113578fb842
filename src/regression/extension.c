#include "regression/extension.h"

#include "base/text.h"
#include "regression/inference/signal.h"
#include "regression/inference/structure.h"
#include "regression/model/summary.h"
#include "regression/pursuit/sum_errors.h"

static int indices_asked(const IndexOptions *options) {
    return text_count_or_auto(options->indices, INDICES_MAX);
}

planted_status check_extension(const IndexOptions *options, planted_error *error) {
    const bool transforms = options->input_transform == INPUT_TRANSFORM_AUTO;
    const int indices = indices_asked(options);
    const char *asker = indices != 1 ? OPTION("indices") : OPTION("input-transform");
    if (indices < 0)
        return BAD_CALL(error,
                        OPTION("indices") " must be auto, or a whole number from 1 to %d, not '%s'",
                        INDICES_MAX, options->indices);
    if (options->link && (indices != 1 || (transforms && !text_is(options->link, "linear"))))
        return BAD_CALL(error, "%s fits curves of any shape, so it excludes this " OPTION("link"),
                        asker);
    if ((indices != 1 || transforms) && options->shrinkage == SHRINKAGE_SELECTION)
        return BAD_CALL(
            error, "%s uses all the columns, so it excludes " OPTION("shrinkage selection"), asker);
    return PLANTED_OK;
}

static planted_status plan_pursuit(Regression *r, PursuitPlan *plan) {
    Extension *e = r->extension;
    const Dataset *logarithmic = &e->symmetrised.data.dataset;
    const int64_t rank = r->sample.x.rank;
    if (plan->indices > rank)
        return BAD_DATA(r->job->error,
                        "the columns have room for only %" PRId64 " of the %d " OPTION("indices"),
                        rank, plan->indices);
    if (larger(1, plan->indices) * rank > SPAN_SIZE_MAX)
        return BAD_DATA(r->job->error,
                        "the indices times the columns pass the limit of %d for a sum of terms; "
                        "choose fewer of either",
                        SPAN_SIZE_MAX);
    e->symmetrised.data = r->data;
    plan->plain = plan->logarithmic = (Columns){&r->data.dataset, &r->sample};
    if (plan->transforms) TRY(symmetrise(&r->data, &e->symmetrised));
    if (!e->symmetrised.logarithms) return PLANTED_OK;
    plan->logarithmic = (Columns){logarithmic, &e->sample};
    return sample_whiten(logarithmic, all_rows(logarithmic), index_columns(logarithmic),
                         &e->sample);
}

planted_status extend_fit(Regression *r) {
    PursuitPlan plan = {indices_asked(r->options),
                        .transforms = r->options->input_transform == INPUT_TRANSFORM_AUTO};
    if (plan.indices == 1 && !plan.transforms) return PLANTED_OK;
    Extension *e = r->extension = NEW(r->job->scratch, Extension, 1);
    TRY(job_memory(r->job));
    e->has_tried_indices = plan.indices == 0;
    TRY(plan_pursuit(r, &plan));
    TRY(pursue(&plan, &r->evidence, r->estimate, &e->pursuit));
    r->evidence.p_value = e->pursuit.p_value;
    if (!e->pursuit.sum) return PLANTED_OK;
    r->sum = e->pursuit.sum;
    TRY(arrange_terms(e->pursuit.sum, &e->terms));
    TRY(judge_uniqueness(&e->pursuit, &e->terms, &e->uniqueness));
    for (int64_t i = 0; i < r->design->rows; i++)
        r->residuals[i] = pearson_residual(row_fit(&r->sample.response, i, e->terms.values[i]));
    return PLANTED_OK;
}

planted_status assess_sum(const Regression *r, Assessment *a) {
    const Sum *sum = r->sum;
    const Sample *s = sum->columns.sample;
    *a = (Assessment){INDEX_NO_SIGNAL, .linearity_p_value = NAN, .second_index_p_value = NAN,
                      .freedom = error_freedom(&s->response, sum->freedom)};
    if (r->evidence.p_value < SIGNAL_LEVEL) {
        a->linearity_p_value = r->evidence.linearity_p_value;
        TRY(test_further_index(s, r->residuals, &a->second_index_p_value));
        a->verdict =
            needs_further_index(a, sum->deviance, &r->evidence) && !r->extension->has_tried_indices
                ? INDEX_NEEDS_MORE_INDICES
                : INDEX_FOUND;
    }
    a->linear_withheld = reason_to_withhold_all(
        &(FitSize){s, sum->columns.dataset->width, sum->freedom, sum->freedom, sum->deviance,
                   .is_shrunk = sum_is_shrunk(sum)});
    if (!a->linear_withheld) TRY(sum_covariance(sum, &a->robust));
    if (!a->linear_withheld && !a->robust.matrix) a->linear_withheld = "the fit is not identified";
    a->marginal_withheld = a->verdict == INDEX_NO_SIGNAL
                               ? "with no signal there is no direction to be uncertain about"
                               : a->linear_withheld;
    a->direction_withheld =
        a->marginal_withheld ? a->marginal_withheld
                             : "the choice of terms moves it further than any formula allows for";
    return PLANTED_OK;
}

/* In the table's own units. An additive term has one slope. */
static TermSummary summarise_term(const Regression *r, int m) {
    const Extension *e = r->extension;
    const Sum *sum = r->sum;
    const bool is_ridge = m < sum->ridge_count,
               is_unlogged = is_ridge && sum->columns.dataset == &r->data.dataset;
    const Standardised *data = is_unlogged ? &r->data : &e->symmetrised.data;
    const int64_t width = r->design->width;
    double *slopes = NEW(r->job->scratch, double, width);
    TermSummary term = {slopes, data->centers, is_unlogged ? NULL : e->symmetrised.logarithms,
                        sum->terms[m].curve};
    curve_rescale(&term.curve, m == 0 ? data->y_center : 0, data->y_scale);
    for (int64_t j = 0; slopes && j < width; j++)
        slopes[j] = (is_ridge ? e->terms.coefficients[m * width + j] : j == sum->terms[m].column) /
                    data->scales[j] * (j < r->design->linear_width ? data->y_scale : 1);
    return term;
}

planted_status make_sum_model(const Regression *r, planted_model *model) {
    const Extension *e = r->extension;
    const Sum *sum = r->sum;
    const int64_t n = r->design->rows;
    TermSummary *terms = NEW(r->job->scratch, TermSummary, sum->term_count);
    double *index = NEW(r->job->scratch, double, n), *others = NEW(r->job->scratch, double, n);
    for (int m = 0; terms && m < sum->term_count; m++)
        terms[m] = summarise_term(r, m);
    TRY(job_memory(r->job));
    for (int64_t i = 0; i < n; i++) {
        index[i] = term_input(&e->terms, 0, i);
        others[i] = r->data.y_scale * (e->terms.values[i] + offset_of(&r->sample.response, i) -
                                       curve_predict(&sum->terms->curve, index[i]));
    }
    model->family = r->family;
    const FitSummary fit = {.terms = terms,
                            .term_count = sum->term_count,
                            .index = index,
                            .freedom = sum->freedom,
                            .direction_freedom = sum->freedom,
                            .held_out_error =
                                square(r->data.y_scale) * held_out_of(r).score.mean_squared_error,
                            .adjustments = others,
                            .weights = r->sample.response.weights,
                            .offset_center = r->data.offset_center,
                            .interval_freedom = error_freedom(&r->sample.response, sum->freedom)};
    return model_complete(r->job, r->design, &fit, model);
}
