#include "two_layer/student.h"

#include "link/link.h"
#include "special/lattice.h"

/* Smaller weights add nothing, and would be slow denormals in float32. */
static const double weight_min = 1e-18;

planted_status create_points(const Job *job, const TwoLayerRule *rule, int prime,
                             TwoLayerPoints *points) {
    const int dim = rule->indices + rule->units;
    double *places = NEW(job->scratch, double, (int64_t)prime *dim),
           *masses = NEW(job->scratch, double, prime);
    TRY(job_memory(job));
    TRY(normal_lattice(prime, dim, places, masses, job->scratch, job->error));
    int64_t count = 0;
    for (int i = 0; i < prime - 1; i++)
        count += masses[i] > weight_min;
    count = round_up(count, RNG_LANES);
    float *normals = NEW(job->scratch, float, count *dim),
          *weights = NEW(job->scratch, float, count), *labels = NEW(job->scratch, float, count);
    TRY(job_memory(job));
    for (int64_t i = 0, kept = 0; i < prime - 1; i++) {
        if (!(masses[i] > weight_min)) continue;
        for (int j = 0; j < dim; j++)
            normals[j * count + kept] = (float)places[i * dim + j];
        weights[kept] = (float)masses[i];
        labels[kept++] = (float)teacher_at(rule->teacher, places + i * dim);
    }
    *points = (TwoLayerPoints){count, normals, weights, labels};
    return PLANTED_OK;
}

/* Cholesky's factor of P, with a column of zeros for a unit whose rest is, to rounding, in the span
 * of the earlier ones. */
TwoLayerStudent factored(const TwoLayerRule *rule, const Student *student) {
    const double rounding = 1e-7;
    TwoLayerStudent out = {{0}, {{0}}};
    double factor[HIDDEN_MAX][HIDDEN_MAX];
    for (int i = 0; i < rule->units; i++) {
        for (int j = 0; j < i; j++)
            factor[i][j] = factor[j][j] > 0
                               ? (student->gram[i][j] - dot(factor[i], factor[j], j)) / factor[j][j]
                               : 0;
        const double left = student->gram[i][i] - dot(factor[i], factor[i], i);
        factor[i][i] = left <= rounding * fabs(student->gram[i][i]) ? 0 : sqrt(left);
        out.outputs[i] = (float)student->outputs[i];
        narrow(out.loadings[i], student->overlaps[i], rule->indices);
        narrow(out.loadings[i] + rule->indices, factor[i], i + 1);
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
