#include "regression/inference/effects.h"

#include "linalg/dense.h"

/* A derivative is a central difference over this many standard deviations of the index. Its error,
 * of the order of the square, is as small as float32's in the fit. */
static const double difference_step = 3e-4;

static double *new_gradient(const Inference *f) {
    return NEW(f->estimate->sample.job->scratch, double, BAND_SIZE_MAX + f->design->width);
}

double to_unit_direction(const double *coefficients, const double *scales, int64_t count,
                         double *direction) {
    double largest = 0;
    for (int64_t j = 0; j < count; j++) {
        direction[j] = coefficients[j] / (scales ? scales[j] : 1);
        largest = fmax(largest, fabs(direction[j]));
    }
    rescale(direction, 1 / largest, count); /* units may be too extreme to square */
    return largest * normalise(direction, count);
}

/* Entry j of a unit vector d has the gradient u_j e_j - d_j w, for the units u and w = u d. So one
 * product with the covariance serves all entries. The two parts cancel in an entry near 1, so the
 * largest is found from its own gradient. */
static planted_status direction_errors(const Inference *f, const double *direction,
                                       const double *units, double *errors) {
    const Covariance *c = f->covariance;
    const int64_t q = f->design->linear_width, p = f->design->width - q, first = c->curve_size + q;
    double *gradient = new_gradient(f), *w = gradient + first;
    int64_t top = 0;
    TRY(job_memory(f->estimate->sample.job));
    for (int64_t j = 0; j < p; j++)
        w[j] = units[j] * direction[j];
    const double along = square(error_along(c, gradient));
    for (int64_t j = 0; j < p; j++) {
        const double *row = c->matrix + (first + j) * c->size + first;
        errors[j] =
            sqrt(fmax(0, units[j] * (units[j] * row[j] - 2 * direction[j] * dot(row, w, p)) +
                             square(direction[j]) * along));
        if (fabs(direction[j]) > fabs(direction[top])) top = j;
    }
    rescale(w, -direction[top], p);
    w[top] = units[top] * (1 - square(direction[top]));
    errors[top] = error_along(c, gradient);
    return PLANTED_OK;
}

planted_status unit_direction(const Inference *f, bool per_sd, double *direction, double *errors) {
    const int64_t q = f->design->linear_width, p = f->design->width - q;
    const double *scales = f->data->scales + q,
                 norm = to_unit_direction(f->estimate->coefficients + q, per_sd ? NULL : scales, p,
                                          direction);
    if (!f->covariance) return PLANTED_OK;
    double *units = new_gradient(f);
    TRY(job_memory(f->estimate->sample.job));
    for (int64_t j = 0; j < p; j++)
        units[j] = 1 / ((per_sd ? 1 : scales[j]) * norm);
    return direction_errors(f, direction, units, errors);
}

planted_status joint_covariance(const Inference *f, double *out) {
    const Job *job = f->estimate->sample.job;
    const Covariance *c = f->covariance;
    const int64_t width = f->design->width, q = f->design->linear_width;
    double *direction = NEW(job->scratch, double, width), *units = NEW(job->scratch, double, width),
           *pulls = NEW(job->scratch, double, width);
    TRY(job_memory(job));
    const double norm = to_unit_direction(f->estimate->coefficients + q, f->data->scales + q,
                                          width - q, direction + q);
    for (int64_t j = 0; j < width; j++)
        units[j] = (j < q ? f->data->y_scale : 1 / norm) / f->data->scales[j];
    for (int64_t j = 0; j < width; j++) {
        for (int64_t k = 0; k < width; k++)
            out[j * width + k] =
                units[j] * c->matrix[(c->curve_size + j) * c->size + c->curve_size + k] * units[k];
        pulls[j] = dot(out + j * width, direction, width);
    }
    /* A unit vector has no error along itself, so that part is projected out on both sides. */
    const double along = dot(pulls, direction, width);
    for (int64_t j = 0; j < width; j++) {
        add_scaled(out + j * width, -direction[j], pulls, width);
        add_scaled(out + j * width, along * direction[j] - pulls[j], direction, width);
    }
    return PLANTED_OK;
}

planted_status linear_coefficients(const Inference *f, double *coefficients, double *errors) {
    const Curve *curve = &smooth_of(f->estimate)->curve;
    const Standardised *data = f->data;
    const int64_t q = f->design->linear_width, width = f->design->width, m = curve_size(curve);
    double *gradient = new_gradient(f), *of_intercept = new_gradient(f),
           intercept = curve->coefficients[CURVE_OFFSET];
    TRY(job_memory(f->estimate->sample.job));
    of_intercept[CURVE_OFFSET] = 1;
    for (int64_t j = 0; j < (curve->is_line ? width : q); j++) {
        const double own = f->estimate->coefficients[j], unit = data->y_scale / data->scales[j],
                     gain = j < q ? 1 : curve->coefficients[CURVE_GAIN],
                     center = data->centers[j] / data->scales[j];
        ZERO(gradient, m + width);
        gradient[m + j] = gain;
        gradient[CURVE_GAIN] = j < q ? 0 : own;
        coefficients[j] = unit * gain * own;
        if (f->covariance) errors[j] = unit * error_along(f->covariance, gradient);
        intercept -= center * gain * own;
        add_scaled(of_intercept, -center, gradient, m + width);
    }
    if (!curve->is_line) return PLANTED_OK;
    coefficients[width] = data->y_center + data->y_scale * intercept - data->offset_center;
    if (f->covariance) errors[width] = data->y_scale * error_along(f->covariance, of_intercept);
    return PLANTED_OK;
}

/* A difference between two means of the response, each over the rows with their index or their
 * linear part moved. */
typedef struct {
    const Inference *inference;
    const double *index, *linear; /* each row's, as it is */
    double *moves;                /* each row's, from which the two ends are measured */
    double *pulls, *linear_pulls; /* the derivatives in each row's index and linear part */
    double *gradient;
    double value, end_pull; /* the latter is the derivative in the upper end */
} Contrast;

static void add_end(Contrast *c, bool moves_index, double end, double sign) {
    const Response *response = &c->inference->data->dataset.response;
    const Curve *curve = &smooth_of(c->inference->estimate)->curve;
    c->end_pull = 0;
    for (int64_t i = 0; i < response->rows; i++) {
        const double move = c->moves[i] + end;
        const CurvePoint point = curve_at(curve, c->index[i] + (moves_index ? move : 0));
        const double mean =
                         row_fit(response, i, point.value + c->linear[i] + (moves_index ? 0 : move))
                             .mean,
                     share = sign * weight_of(response, i) / (double)response->rows,
                     pull = share * family_mean_slope(response->family, mean);
        c->value += share * mean;
        c->pulls[i] += pull * point.slope;
        c->linear_pulls[i] += pull;
        c->end_pull += pull * (moves_index ? point.slope : 1);
        for (int a = 0; a < BAND; a++)
            c->gradient[point.first + a] += pull * point.basis[a];
    }
}

/* Its gradient takes the moves and the ends as fixed. */
static void find_contrast(Contrast *c, bool moves_index, double lower, double upper) {
    const Dataset *d = &c->inference->data->dataset;
    const int64_t n = d->response.rows, m = curve_size(&smooth_of(c->inference->estimate)->curve);
    c->value = 0;
    ZERO(c->pulls, n);
    ZERO(c->linear_pulls, n);
    ZERO(c->gradient, m + d->width);
    add_end(c, moves_index, lower, -1);
    add_end(c, moves_index, upper, 1);
    if (!c->inference->covariance) return;
    matrix_vector(d->x, n, d->width, TRANSPOSED, c->pulls, c->gradient + m);
    ZERO(c->gradient + m, d->linear_width);
    for (int64_t i = 0; d->linear_width && i < n; i++)
        add_scaled(c->gradient + m, c->linear_pulls[i], d->x + i * d->width, d->linear_width);
}

/* Every continuous term of a part has its coefficient times the part's mean derivative. */
static void continuous_effects(Contrast *c, int64_t first, int64_t end, const bool *is_binary,
                               Effects out) {
    const Inference *f = c->inference;
    const int64_t m = curve_size(&smooth_of(f->estimate)->curve), size = m + f->design->width;
    double *image = c->gradient + size;
    ZERO(c->moves, f->design->rows);
    find_contrast(c, first >= f->design->linear_width, -difference_step, difference_step);
    const double derivative = c->value / (2 * difference_step);
    /* A term's gradient is its coefficient times the derivative's, plus the derivative at its own
     * place. So one product with the covariance serves all terms. */
    rescale(c->gradient, 1 / (2 * difference_step), size);
    for (int64_t i = 0; f->covariance && i < size; i++)
        image[i] = dot(f->covariance->matrix + i * size, c->gradient, size);
    const double shared = dot(c->gradient, image, size);
    for (int64_t j = first; j < end; j++) {
        const double own = f->estimate->coefficients[j],
                     unit = f->data->y_scale / f->data->scales[j];
        if (is_binary[j]) continue;
        out.effects[j] = unit * own * derivative;
        out.steps[j] = f->data->scales[j];
        if (!f->covariance) continue;
        const double variance = own * (own * shared + 2 * derivative * image[m + j]) +
                                square(derivative) * f->covariance->matrix[(m + j) * (size + 1)];
        out.errors[j] = unit * sqrt(fmax(0, variance));
    }
}

/* The terms from `first` to `end` are those of one column. Every row is first moved to where they
 * all have their lower value, and then one of them is raised. */
static void binary_effects(Contrast *c, int64_t first, int64_t end, Effects out) {
    const Inference *f = c->inference;
    const Dataset *d = &f->data->dataset;
    const Term *terms = f->design->terms;
    const double *own = f->estimate->coefficients, *scales = f->data->scales;
    const bool in_index = first >= d->linear_width;
    const double *pulls = in_index ? c->pulls : c->linear_pulls;
    double *gradient = c->gradient + curve_size(&smooth_of(f->estimate)->curve);
    ZERO(c->moves, d->response.rows);
    for (int64_t j = first; j < end; j++)
        for (int64_t i = 0; own[j] != 0 && i < d->response.rows; i++)
            c->moves[i] += own[j] * ((terms[j].low - f->data->centers[j]) / scales[j] -
                                     d->x[i * d->width + j]);
    for (int64_t j = first; j < end; j++) {
        const double gap = terms[j].high - terms[j].low, unit = f->data->y_scale / gap;
        out.steps[j] = gap;
        if (own[j] == 0 && !f->covariance) continue;
        find_contrast(c, in_index, 0, own[j] * gap / scales[j]);
        out.effects[j] = unit * c->value;
        if (!f->covariance) continue;
        /* These terms are now the same in every row. */
        const double total = mean_of(pulls, d->response.rows) * (double)d->response.rows;
        for (int64_t k = first; k < end; k++)
            gradient[k] = total * (terms[k].low - f->data->centers[k]) / scales[k];
        gradient[j] += c->end_pull * gap / scales[j];
        out.errors[j] = unit * error_along(f->covariance, c->gradient);
    }
}

planted_status marginal_effects(const Inference *f, Effects out) {
    const Job *job = f->estimate->sample.job;
    const Design *design = f->design;
    const int64_t n = design->rows, q = design->linear_width;
    const ArenaBlock *mark = job->scratch->newest;
    double *rows = NEW(job->scratch, double, 5 * n);
    bool *is_binary = NEW(job->scratch, bool, design->width);
    Contrast c = {f,
                  rows,
                  rows + n,
                  rows + 2 * n,
                  rows + 3 * n,
                  rows + 4 * n,
                  .gradient = NEW(job->scratch, double, 2 * (BAND_SIZE_MAX + design->width))};
    TRY(job_memory(job));
#pragma omp parallel for num_threads(threads_for(job, n * design->width))
    for (int64_t i = 0; i < n; i++) {
        rows[i] = estimate_index(f->estimate, design->x + i * design->width);
        rows[n + i] = estimate_linear_part(f->estimate, design->x + i * design->width);
    }
    for (int64_t first = 0, end = 0; first < design->width; first = end) {
        end = column_end(design, first);
        if (!term_is_binary(design, design->terms + first)) continue;
        memset(is_binary + first, true, (size_t)(end - first));
        binary_effects(&c, first, end, out);
        TRY(job_progress(job, "effects", (double)first / (double)design->width));
    }
    if (q) continuous_effects(&c, 0, q, is_binary, out);
    continuous_effects(&c, q, design->width, is_binary, out);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
