#include "regression/model/model.h"

void planted_model_free(planted_model *model) {
    handle_free(model);
}

planted_status model_hand_over(planted_status status, planted_model *made, planted_model **model) {
    if (model) *model = status == PLANTED_OK ? made : NULL;
    if (!model || !*model) planted_model_free(made);
    return status;
}

planted_status model_begin(planted_model *model, int64_t term_count, planted_error *error) {
    model->terms = NEW(&model->arena, ModelTerm, term_count);
    TRY(arena_check(&model->arena, error));
    model->term_count = term_count;
    model->terms->has_link = true;
    return PLANTED_OK;
}

planted_status model_set_link(planted_model *model, ModelTerm *term, const char *text, int64_t dim,
                              planted_error *error) {
    term->link_text = arena_print(&model->arena, "%s", text);
    term->link_dim = dim;
    TRY(arena_check(&model->arena, error));
    return link_parse(text, dim, &term->link, error);
}

int64_t model_size(const planted_model *model) {
    int64_t size = 0;
    for (const ModelTerm *term = model->terms; term < model->terms + model->term_count; term++) {
        size += term->has_link ? curve_size(&term->curve) : 0;
        for (int64_t j = 0; j < term->input_count; j++)
            size += input_size(term->inputs + j);
    }
    return size;
}

double term_at(const ModelTerm *term, double sum) {
    if (!term->has_link || isnan(sum)) return sum;
    return curve_predict(&term->curve, sum);
}

double model_grid_place(const Curve *curve, double index) {
    return fmax(0, fmin((index - curve->low) / (curve->high - curve->low), 1)) * (MODEL_GRID - 1);
}

double model_interpolate(const planted_model *model, const double *table, double index) {
    const double place = model_grid_place(&model->terms->curve, index);
    const int64_t left = smaller((int64_t)place, MODEL_GRID - 2);
    return table[left] + (place - (double)left) * (table[left + 1] - table[left]);
}
