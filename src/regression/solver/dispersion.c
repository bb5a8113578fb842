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

static void add_group(const Newton *newton, const Smooth *smooth, const Band *inverse,
                      int64_t group, Sums *sums) {
    const Response *response = &newton->response;
    const int64_t size = group_size(response, group);
    double scores[BAND_SIZE_MAX], total = 0;
    if (size > 1) ZERO(scores, inverse->size);
    for (int64_t k = 0; k < size; k++) {
        const int64_t row = group_member(response, group, k);
        const CurvePoint point = curve_at(&smooth->curve, newton->index[row]);
        const RowFit fit = row_fit(response, row, point.value);
        const double form = band_form(inverse, point.basis, point.first, BAND),
                     inflation = 1 / fmax(unexplained_min, 1 - fit.information * form);
        sums->pearson += square(fit.score) / fit.information;
        sums->information += fit.information;
        total += fit.score;
        if (size > 1)
            add_scaled(scores + point.first, fit.score * inflation, point.basis, BAND);
        else
            sums->scatter += square(fit.score * inflation) * form;
    }
    sums->flat_scatter += square(total);
    if (size == 1) return;
    band_forward(&smooth->factor, scores, 1);
    sums->scatter += dot(scores, scores, inverse->size);
}

Dispersion measure_dispersion(const Newton *newton, const Candidate *candidate, double freedom) {
    const Response *response = &newton->response;
    const Smooth *smooth = &candidate->smooth;
    const FamilyTraits traits = family_traits(response->family);
    const Band inverse = band_inverse(&smooth->factor);
    const double n = (double)response->rows;
    Sums sums = {0};
    for (int64_t group = 0; group < group_count(response); group++)
        add_group(newton, smooth, &inverse, group, &sums);
    double pearson = fmax(dispersion_min, sums.pearson / fmax(1, n - freedom - smooth->freedom));
    if (traits.is_discrete && !response->weights) pearson = traits.is_binary ? 1 : fmax(1, pearson);
    const double seen = (sums.scatter - sums.flat_scatter / sums.information) /
                        fmax(1, smooth->freedom - 1) * n / fmax(1, n - freedom);
    return (Dispersion){pearson, fmax(pearson, seen), sums.information, smooth->freedom};
}
