#include "regression/solver/dispersion.h"

/* Each score is inflated to what it would be if its row were left out, so that a curve cannot hide
 * a row's noise by passing through it. An isolated row has a leverage near 1, so there is a limit.
 */
static const double unexplained_min = 0.45;

/* An exact fit still needs a dispersion to divide by. Float32 leaves about this much. */
static const double dispersion_min = 1e-13;

typedef struct {
    double pearson, information;
    double scatter; /* the sum over groups of u'H^-1 u, for their scores u in the coefficients */
    double flat_scatter; /* and of their squared total scores, which is the intercept's part */
} Sums;

/* Adds the row to the first two sums. Returns its score as if it were left out, and in `form` the
 * b'H^-1 b of its basis. */
INLINED double add_row(const CurvePoint *point, RowFit fit, const Band *inverse, Sums *sums,
                       double *form) {
    *form = band_window_form(inverse, point->basis, point->first);
    const double unexplained = 1 - fit.information * *form;
    sums->pearson += square(fit.score) / fit.information;
    sums->information += fit.information;
    return fit.score / (unexplained > unexplained_min ? unexplained : unexplained_min);
}

INLINED Sums sum_lone_rows(const Response response, const float *index, const Curve curve,
                           const Band *inverse, Stripe stripe) {
    Sums sums = {0};
    for (int64_t row = stripe.first; row < stripe.first + stripe.count; row++) {
        const CurvePoint point = curve_at(&curve, index[row]);
        const RowFit fit = row_fit(&response, row, point.value);
        double form = 0;
        const double score = add_row(&point, fit, inverse, &sums, &form);
        sums.scatter += square(score) * form;
        sums.flat_scatter += square(fit.score);
    }
    return sums;
}

typedef struct {
    const Newton *newton;
    const Curve *curve;
    const Band *inverse;
    Sums of_stripe[FEW_STRIPES];
} LoneRows;

static void sum_stripe(void *context, Stripe stripe) {
    LoneRows *l = context;
    const Response *response = &l->newton->response;
    l->of_stripe[stripe.number] =
        is_plain(response)
            ? sum_lone_rows(as_plain(response), l->newton->index, *l->curve, l->inverse, stripe)
            : sum_lone_rows(*response, l->newton->index, *l->curve, l->inverse, stripe);
}

static Sums sum_stripes(const Newton *newton, const Smooth *smooth, const Band *inverse) {
    const Stripes stripes =
        cut_few_stripes(newton->sample->job, newton->response.rows, CURVE_ROW_COST);
    LoneRows l = {newton, &smooth->curve, .inverse = inverse};
    Sums sums = {0};
    stripes_run(&stripes, sum_stripe, NULL, &l);
    for (const Sums *own = l.of_stripe; own < l.of_stripe + stripes.count; own++)
        sums = (Sums){sums.pearson + own->pearson, sums.information + own->information,
                      sums.scatter + own->scatter, sums.flat_scatter + own->flat_scatter};
    return sums;
}

static Sums sum_groups(const Newton *newton, const Smooth *smooth, const Band *inverse) {
    const Response *response = &newton->response;
    Sums sums = {0};
    for (int64_t group = 0; group < group_count(response); group++) {
        const int64_t size = group_size(response, group);
        double scores[BAND_SIZE_MAX], total = 0, form = 0;
        if (size > 1) ZERO(scores, inverse->size);
        for (int64_t k = 0; k < size; k++) {
            const int64_t row = group_member(response, group, k);
            const CurvePoint point = curve_at(&smooth->curve, newton->index[row]);
            const RowFit fit = row_fit(response, row, point.value);
            const double score = add_row(&point, fit, inverse, &sums, &form);
            total += fit.score;
            if (size > 1)
                add_scaled(scores + point.first, score, point.basis, BAND);
            else
                sums.scatter += square(score) * form;
        }
        sums.flat_scatter += square(total);
        if (size == 1) continue;
        band_forward(&smooth->factor, scores, 1);
        sums.scatter += dot(scores, scores, inverse->size);
    }
    return sums;
}

Dispersion measure_dispersion(const Newton *newton, const Candidate *candidate, double freedom) {
    const Response *response = &newton->response;
    const Smooth *smooth = &candidate->smooth;
    const FamilyTraits traits = family_traits(response->family);
    const Band inverse = band_inverse(&smooth->factor);
    const double n = (double)response->rows;
    const Sums sums =
        (response->groups.of_row ? sum_groups : sum_stripes)(newton, smooth, &inverse);
    double pearson = fmax(dispersion_min, sums.pearson / fmax(1, n - freedom - smooth->freedom));
    if (traits.is_discrete && !response->weights) pearson = traits.is_binary ? 1 : fmax(1, pearson);
    const double seen = (sums.scatter - sums.flat_scatter / sums.information) /
                        fmax(1, smooth->freedom - 1) * n / fmax(1, n - freedom);
    return (Dispersion){pearson, fmax(pearson, seen), sums.information, smooth->freedom};
}
