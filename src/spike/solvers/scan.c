#include "spike/solvers/scan.h"

#include "linalg/vectors.h"

/* Row j gets the products c_a c_b, a <= b, of signal j's unit coordinates, so that a packed
 * symmetric matrix times it is the quadratic form. */
static void tabulate_quadratic_forms(const Templates *templates, float *form) {
    const int64_t rank = templates->rank;
    for (int64_t j = 0; j < templates->count; j++) {
        const float *c = templates->coordinates + j * rank;
        for (int64_t a = 0; a < rank; a++)
            for (int64_t b = a; b < rank; b++)
                *form++ = (a == b ? 1.0f : 2.0f) * c[a] * c[b];
    }
}

void pack_upper(const float *matrix, int64_t rank, double factor, double shift, float *packed) {
    for (int64_t a = 0; a < rank; a++)
        for (int64_t b = a; b < rank; b++)
            *packed++ = (float)(factor * (matrix[a * rank + b] - (a == b ? shift : 0)));
}

void score_templates(const TemplateScan *scan, const float *packed, int64_t count, float *z,
                     int threads) {
    const int64_t pairs = scan->templates.rank * (scan->templates.rank + 1) / 2;
    multiply((Product){count, scan->templates.count, pairs, by_rows(packed, pairs),
                       .packed = scan->quadratic_forms, .out = z,
                       .out_stride = scan->templates.count},
             threads);
}

planted_status need_templates(const Problem *problem) {
    if (problem->scan->templates.count) return PLANTED_OK;
    TRY(need_bank(problem, TEMPLATES_MAX));
    return templates_from_bank(problem->job, problem->bank, &problem->scan->templates);
}

planted_status scan_templates(const Problem *problem) {
    const Job *job = problem->job;
    TemplateScan *scan = problem->scan;
    if (scan->quadratic_forms) return PLANTED_OK;
    TRY(need_templates(problem));
    const int64_t rank = scan->templates.rank, count = scan->templates.count,
                  pairs = rank * (rank + 1) / 2;
    float *forms = NEW(job->scratch, float, count *pairs);
    TRY(job_memory(job));
    tabulate_quadratic_forms(&scan->templates, forms);
    scan->quadratic_forms = pack_matrix(job->scratch, transposed(forms, pairs), pairs, count);
    TRY(job_memory(job));

    float reduced[TEMPLATE_RANK_MAX * TEMPLATE_RANK_MAX],
        packed[TEMPLATE_RANK_MAX * TEMPLATE_RANK_MAX], *z = scan->scores;
    TRY(observation_reduce(problem->observation, scan->templates.directions, rank, reduced));
    const double spread = null_spread(regime_of(problem->observation));
    pack_upper(reduced, rank, 1 / spread, 0, packed);
    score_templates(scan, packed, 1, z, 1);
    for (int64_t j = 0; j < count; j++)
        if (z[j] > z[scan->strongest]) scan->strongest = j;
    scan->strongest_energy = z[scan->strongest] * spread;

    return PLANTED_OK;
}
