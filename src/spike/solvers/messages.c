/* Here vectors are columns. For Wishart data the scores are H = Y V - U S, with U the previous
 * pass's and S the Onsager term. The new U = H T is orthonormal, and F = Y'U - s^2 N V T. Both H'H
 * and Y'U follow from Y'Y V and the previous Y'U, so one fused pass serves, and so does a bare
 * operator. For a Wigner matrix, X = V T is orthonormal, and F = (Y V - X S) T. */
#include "spike/solvers/messages.h"

#include "linalg/vectors.h"

/* H'H is a difference of float32 sums. This floor on a pivot, as a share of its size before
 * elimination or in pure noise, keeps it positive. */
static const double pivot_floor = 1e-6;

/* The gains multiply that Gram matrix from both sides, and magnify its rounding. So they get this
 * ridge, as a share of the strongest spike. It matters only if several strong spikes nearly
 * coincide. */
static const double ridge_share = 1e-4;

planted_status messages_create(const Problem *problem, Messages *m) {
    Arena *arena = problem->job->scratch;
    const int64_t k = problem->count, size = k * problem->observation->length;
    *m = (Messages){problem->observation,
                    problem->count,
                    .v = NEW(arena, float, size),
                    .onsager = NEW(arena, double, k *k),
                    .f = NEW(arena, float, size),
                    .mixing = NEW(arena, double, k *k),
                    .images = NEW(arena, float, size),
                    .previous = NEW(arena, float, size),
                    .gram = NEW(arena, double, k *k),
                    .expected = NEW(arena, double, k *k),
                    .gains = NEW(arena, double, k *k),
                    .work = NEW(arena, double, k *k),
                    .small = NEW(arena, float, k *k)};
    TRY(job_memory(problem->job));
    return known_products_create(problem->observation, problem->count, &m->known);
}

void messages_combine(const Messages *m, const double *matrix, Orientation way, const float *rows,
                      float *out) {
    const int64_t k = m->count, n = m->observation->length;
    narrow(m->small, matrix, k * k);
    multiply((Product){k, n, k, way == AS_IS ? by_rows(m->small, k) : transposed(m->small, k),
                       by_rows(rows, n), .out = out, .out_stride = n},
             1);
}

/* Entry (i, j) is the product of a_i and b_j. */
static void inner_products(const Messages *m, const float *a, const float *b, double *out) {
    const int64_t k = m->count, n = m->observation->length;
    for (int64_t i = 0; i < k; i++)
        kernels()->dot_rows(&(Rows){b, k, n, n}, NULL, a + i * n, m->small + i * k);
    widen(out, m->small, k * k);
}

/* Scores hold at least the noise, so an Onsager term that would take their norm far below that has
 * been misjudged, and the next messages would be huge. This scales it down to where they reach that
 * floor, which is three standard deviations of a chi-squared below its mean. */
static void limit_onsager(Messages *m) {
    const Observation *o = m->observation;
    const int64_t k = m->count, n = o->length;
    const double share = fmax(0.25, 1 - 3 * sqrt(2 / o->freedom));
    inner_products(m, m->previous, m->v, m->work);
    for (int64_t j = 0; j < k; j++) {
        const float *v = m->v + j * n;
        double cross = 0, own = 0;
        for (int64_t l = 0; l < k; l++) {
            cross += m->onsager[l * k + j] * m->work[l * k + j];
            own += square(m->onsager[l * k + j]);
        }
        const double room = o->freedom * fmax(0, dot_f32(v, m->images + j * n, n) -
                                                     share * m->noise_variance * dot_f32(v, v, n)),
                     discriminant = square(cross) - own * room;
        for (int64_t l = 0; l < k && cross > 0 && discriminant > 0; l++)
            m->onsager[l * k + j] *= fmin(1, (cross - sqrt(discriminant)) / own);
    }
}

/* Leaves Y'H in `f`, and H'H in `gram`; for a Wigner matrix, Y V - X S and V'V. */
static void take_scores(Messages *m) {
    const Observation *o = m->observation;
    const int64_t k = m->count;
    messages_combine(m, m->onsager, TRANSPOSED, m->previous, m->f);
    mix_f32(m->f, o->model == MODEL_WIGNER ? 1 : o->freedom, m->images, -1, m->f, k * o->length);
    inner_products(m, m->v, o->model == MODEL_WIGNER ? m->v : m->f, m->gram);
    if (o->model == MODEL_WIGNER) return;
    inner_products(m, m->previous, m->v, m->work);
    add_scaled(m->work, -1, m->onsager, k * k);
    matrix_product(k, k, k, -1, m->onsager, TRANSPOSED, m->work, AS_IS, 1, m->gram);
}

/* The posterior mean of the strengths is H G, with G = (s^2 I + V'V)^-1. */
static void set_gains(Messages *m, bool calibrated) {
    const int64_t k = m->count;
    ZERO(m->gains, k * k);
    for (int64_t j = 0; j < k; j++)
        m->gains[j * k + j] = 1;
    if (!calibrated || m->observation->model == MODEL_WIGNER) return;
    inner_products(m, m->v, m->v, m->work);
    const double largest = m->work[largest_at(m->work, k * k)];
    for (int64_t j = 0; j < k; j++)
        m->work[j * k + j] += m->noise_variance + ridge_share * largest;
    if (cholesky(m->work, k)) cholesky_solve(m->work, k, m->gains, k);
    inner_products(m, m->v, m->v, m->work);
    matrix_product(k, k, k, m->observation->freedom, m->work, AS_IS, m->gains, AS_IS, 0,
                   m->expected);
    matrix_product(k, k, k, 1, m->gram, AS_IS, m->gains, AS_IS, 0, m->work);
    matrix_product(k, k, k, 1, m->gains, AS_IS, m->work, AS_IS, 0, m->gram);
}

/* The size that a pivot would have if the data were pure noise. */
static double null_pivot(const Messages *m, int64_t j) {
    const Observation *o = m->observation;
    const float *v = m->v + j * o->length;
    return dot_f32(v, v, o->length) * square(m->gains[j * m->count + j]) *
           (o->model == MODEL_WIGNER ? 1 : o->freedom * m->noise_variance);
}

/* Factors the Gram matrix as R'R, and replaces G by T = G R^-1. This is Gram-Schmidt from the first
 * spike on, so a faint one cannot disturb a strong one. */
static void orthonormalise_scores(Messages *m) {
    const int64_t k = m->count;
    double *r = ZERO(m->mixing, k * k);
    for (int64_t j = 0; j < k; j++) {
        double *row = COPY(r + j * k + j, m->gram + j * k + j, k - j);
        for (int64_t i = 0; i < j; i++)
            add_scaled(row, -r[i * k + j], r + i * k + j, k - j);
        const double least = pivot_floor * fmax(null_pivot(m, j), fabs(m->gram[j * k + j])) + 1e-60;
        if (row[0] < least) { /* the rest of the row is rounding error too */
            ZERO(row, k - j);
            row[0] = least;
        }
        rescale(row, 1 / sqrt(row[0]), k - j);
    }
    for (double *t = m->gains; t < m->gains + k * k; t += k)
        for (int64_t j = 0; j < k; j++) {
            t[j] /= r[j * k + j];
            add_scaled(t + j + 1, -t[j], r + j * k + j + 1, k - j - 1);
        }
}

/* The strengths are standard normal, which fixes their posterior means' Gram matrix at
 * N V'V G. Strong spikes would take very many rounds to reach that by themselves, so the mixing is
 * stretched to it, as in parameter-expanded EM (Liu, Rubin and Wu, 1998). */
static planted_status expand(Messages *m) {
    planted_error *error = m->observation->job->error;
    const int64_t k = m->count;
    TRY(nearest_orthogonal(COPY(m->gram, m->mixing, k * k), k, error));
    TRY(symmetric_power(m->expected, k, 0.5, m->work, error));
    matrix_product(k, k, k, 1, m->gram, AS_IS, m->work, AS_IS, 0, m->mixing);
    return PLANTED_OK;
}

static void finish_pass(Messages *m, bool calibrated) {
    const Observation *o = m->observation;
    const int64_t size = m->count * o->length;
    if (o->model == MODEL_WISHART) limit_onsager(m);
    take_scores(m);
    set_gains(m, calibrated);
    orthonormalise_scores(m);
    messages_combine(m, m->gains, TRANSPOSED, m->f, m->previous);
    if (o->model == MODEL_WIGNER) {
        COPY(m->f, m->previous, size);
        messages_combine(m, m->gains, TRANSPOSED, m->v, m->previous);
        return;
    }
    messages_combine(m, m->gains, TRANSPOSED, m->v, m->f);
    mix_f32(m->f, 1, m->previous, -m->noise_variance * o->freedom, m->f, size);
}

planted_status messages_pass(Messages *m, bool calibrated) {
    Observation *o = m->observation;
    m->noise_variance = square(o->noise) / (o->model == MODEL_WIGNER ? (double)o->active_count : 1);
    TRY(known_products_apply(&m->known, m->v, m->count, m->images));
    finish_pass(m, calibrated);
    return calibrated && o->model == MODEL_WISHART ? expand(m) : PLANTED_OK;
}

/* The same products serve twice. The second time, the first's scores stand for the previous
 * pass's, as they do at a fixed point. */
planted_status messages_begin_at(Messages *m, const Candidates *candidates) {
    const int64_t k = m->count;
    COPY(m->v, candidates->vectors, k * m->observation->length);
    ZERO(m->onsager, k * k);
    TRY(messages_pass(m, false));
    for (int64_t j = 0; j < k; j++)
        m->onsager[j * k + j] = onsager_of_eigenvector(candidates->each[j].eigenvalue);
    finish_pass(m, false);
    return PLANTED_OK;
}
