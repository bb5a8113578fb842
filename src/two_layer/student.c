#include "two_layer/student.h"

#include "linalg/dense.h"
#include "link/link.h"
#include "special/lattice.h"

/* Smaller weights add nothing, and would be slow denormals in float32. */
static const double weight_min = 1e-18;

planted_status create_points(const Job *job, const TwoLayerRule *rule, int prime, bool is_mirrored,
                             TwoLayerPoints *points) {
    const int dim = rule->indices + rule->units, copies = 1 + is_mirrored;
    double *places = NEW(job->scratch, double, (int64_t)prime *dim),
           *masses = NEW(job->scratch, double, prime);
    TRY(job_memory(job));
    TRY(normal_lattice(prime, dim, places, masses, job->scratch, job->error));
    int64_t count = 0;
    for (int i = 0; i < prime - 1; i++)
        count += masses[i] > weight_min;
    count = round_up(copies * count, RNG_LANES);
    float *normals = NEW(job->scratch, float, count *dim),
          *weights = NEW(job->scratch, float, count), *labels = NEW(job->scratch, float, count);
    TRY(job_memory(job));
    for (int64_t i = 0, kept = 0; i < prime - 1; i++) {
        const double *place = places + i * dim, label = teacher_at(rule->teacher, place);
        for (int copy = 0; masses[i] > weight_min && copy < copies; copy++, kept++) {
            for (int j = 0; j < dim; j++)
                normals[j * count + kept] =
                    (float)(copy && j >= rule->indices ? -place[j] : place[j]);
            weights[kept] = (float)(masses[i] / copies);
            labels[kept] = (float)label;
        }
    }
    *points = (TwoLayerPoints){count, normals, weights, labels};
    return PLANTED_OK;
}

/* A square root's slope is infinite at 0, which would make the ODE chatter as P loses rank. Below
 * this share of the largest variance, where they add nothing visible, roots go linearly to 0. */
static const double variance_share_min = 1e-3;

static double root_of(double variance, double largest) {
    return variance > 0 ? variance / sqrt(fmax(variance, variance_share_min * largest)) : 0;
}

/* The symmetric root of P, because Cholesky's factor jumps where P is singular, as it becomes. */
TwoLayerStudent factored(const TwoLayerRule *rule, const Student *student) {
    const int64_t p = rule->units;
    TwoLayerStudent out = {{0}, {{0}}};
    double axes[HIDDEN_MAX * HIDDEN_MAX] = {0}, values[HIDDEN_MAX] = {0};
    for (int64_t i = 0; i < p * p; i++)
        axes[i] = student->gram[larger(i / p, i % p)][smaller(i / p, i % p)];
    _Static_assert((int)HIDDEN_MAX <= (int)SMALL_EIGEN_MAX, "only an overflow fails");
    const bool is_sound = symmetric_eigen(axes, p, values, NULL) == PLANTED_OK;
    for (int64_t i = 0; i < p; i++) {
        double row[HIDDEN_MAX] = {0};
        for (int64_t r = 0; r < p; r++)
            add_scaled(row, root_of(values[r], fmax(values[0], values[p - 1])) * axes[r * p + i],
                       axes + r * p, p);
        out.outputs[i] = is_sound ? (float)student->outputs[i] : NAN;
        narrow(out.loadings[i], student->overlaps[i], rule->indices);
        narrow(out.loadings[i] + rule->indices, row, p);
    }
    return out;
}

double student_risk(const TwoLayerRule *rule, const Student *student,
                    const TwoLayerPoints *points) {
    const TwoLayerStudent form = factored(rule, student);
    TwoLayerMeans means;
    kernels()->two_layer_means(rule, &form, points, true, &means);
    return isfinite(means.risk) ? means.risk : NAN;
}

double student_product(const TwoLayerRule *rule, const Student *student, int i, int j) {
    return student->gram[larger(i, j)][smaller(i, j)] +
           dot(student->overlaps[i], student->overlaps[j], rule->indices);
}

void student_cosines(const TwoLayerRule *rule, const Student *student, double *cosines) {
    ZERO(cosines, rule->indices);
    for (int j = 0; j < rule->units; j++)
        for (int r = 0; r < rule->indices; r++)
            cosines[r] = fmax(cosines[r], fabs(student->overlaps[j][r]) /
                                              sqrt(student_product(rule, student, j, j)));
    for (int r = 0; r < rule->indices; r++)
        cosines[r] = fmin(1, cosines[r]);
}
