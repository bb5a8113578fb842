#include "regression/model/model.h"

void planted_model_free(planted_model *model) {
    handle_free(model);
}

planted_status model_hand_over(planted_status status, planted_model *made, planted_model **model) {
    if (model) *model = status == PLANTED_OK ? made : NULL;
    if (!model || !*model) planted_model_free(made);
    return status;
}

planted_status model_set_link(planted_model *model, const char *text, int64_t dim,
                              planted_error *error) {
    model->link_text = arena_print(&model->arena, "%s", text);
    model->link_dim = dim;
    TRY(arena_check(&model->arena, error));
    return link_parse(text, dim, &model->link, error);
}

double model_grid_place(const Curve *curve, double index) {
    return fmax(0, fmin((index - curve->low) / (curve->high - curve->low), 1)) * (MODEL_GRID - 1);
}

double model_interpolate(const planted_model *model, const double *table, double index) {
    const double place = model_grid_place(&model->curve, index);
    const int64_t left = smaller((int64_t)place, MODEL_GRID - 2);
    return table[left] + (place - (double)left) * (table[left + 1] - table[left]);
}
