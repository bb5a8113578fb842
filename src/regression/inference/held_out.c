#include "regression/inference/held_out.h"

#include "special/tails.h"

Score score_means(const Response *response, const double *means) {
    double weights = 0, center = 0, total = 0, errors = 0, deviance = 0;
    for (int64_t i = 0; i < response->rows; i++) {
        if (isnan(means[i])) continue;
        const double weight = weight_of(response, i), y = response->y[i], gap = y - center;
        weights += weight;
        center += weight * gap / weights;
        total += weight * gap * (y - center);
        errors += weight * square(y - means[i]);
        deviance += weight * family_deviance(response->family, y, means[i]);
    }
    return (Score){1 - errors / total, errors / weights, deviance / weights};
}

double lead_in_errors(const Response *response, const double *means, const double *rival) {
    double sum = 0, squares = 0;
    for (int64_t g = 0; g < group_count(response); g++) {
        double lead = 0;
        for (int64_t k = 0; k < group_size(response, g); k++) {
            const int64_t i = group_member(response, g, k);
            if (isnan(means[i])) continue;
            lead += weight_of(response, i) *
                    (family_deviance(response->family, response->y[i], rival[i]) -
                     family_deviance(response->family, response->y[i], means[i]));
        }
        sum += lead;
        squares += square(lead);
    }
    return sum / sqrt(squares - square(sum) / (double)group_count(response));
}

/* Student's test of the groups' sums of products. For a linear smoother H, their total is the sum
 * of H_ij y_i y_j over rows in different folds. The terms (i, j) and (j, i) share a product, so its
 * true variance is up to twice what independent groups would give.
 *
 * A skewed response has a few large products that decide the variance, and a sample may lack them.
 * So the variance is at least what it would be if the responses were shuffled. */
double held_out_p_value(const Response *response, const double *predictions,
                        const double *residuals) {
    const double count = (double)group_count(response);
    double sum = 0, squares = 0, predicted = 0, observed = 0;
    for (int64_t g = 0; g < group_count(response); g++) {
        double product = 0;
        for (int64_t k = 0; k < group_size(response, g); k++) {
            const int64_t i = group_member(response, g, k);
            const double weight = weight_of(response, i);
            product += weight * predictions[i] * residuals[i];
            predicted += weight * square(predictions[i]);
            observed += weight * square(residuals[i]);
        }
        sum += product;
        squares += square(product);
    }
    const double variance = 2 * fmax((squares - square(sum) / count) * count / (count - 1),
                                     predicted * observed / (double)response->rows);
    if (!(variance > 0) || !isfinite(variance)) return 1;
    const double tail = student_tails(sum / sqrt(variance), count - 1) / 2;
    return sum > 0 ? tail : 1 - tail;
}
