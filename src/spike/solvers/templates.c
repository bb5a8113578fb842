#include "spike/solvers/templates.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"

/* A direction with less than this share of the first one's energy is float32 rounding. */
static const double rounding_share = 1e-5;

planted_status templates_from_bank(const Job *job, const Bank *bank, Templates *templates) {
    const Rows signals = bank_rows(bank, TEMPLATES_MAX);
    const int64_t n = signals.width;
    float *directions = NEW(job->scratch, float, TEMPLATE_RANK_MAX *n),
          *coordinates = NEW(job->scratch, float, signals.count *TEMPLATE_RANK_MAX);
    double energies[TEMPLATE_RANK_MAX];
    TRY(job_memory(job));
    TRY(principal_directions(signals, TEMPLATE_RANK_MAX, directions, energies, job->scratch,
                             job->error));
    int64_t rank = 1;
    while (rank < TEMPLATE_RANK_MAX && energies[rank] > rounding_share * energies[0])
        rank++;
    multiply((Product){signals.count, rank, n, by_rows(signals.data, n), transposed(directions, n),
                       .out = coordinates, .out_stride = rank},
             job->threads);
    for (int64_t j = 0; j < signals.count; j++)
        normalise_f32(coordinates + j * rank, rank);
    *templates = (Templates){rank, signals.count, directions, coordinates};
    return PLANTED_OK;
}

planted_status pack_templates(const Job *job, const Templates *t, int64_t length,
                              PackedTemplates *packed) {
    *packed =
        (PackedTemplates){length, t->rank, t->count,
                          .directions = pack_matrix(job->scratch, transposed(t->directions, length),
                                                    length, t->rank)};
    if (t->coordinates)
        packed->coordinates =
            pack_matrix(job->scratch, transposed(t->coordinates, t->rank), t->rank, t->count);
    return job_memory(job);
}

void match_rows(const PackedTemplates *t, Strided rows, int64_t row_count, float *scratch,
                float *out) {
    multiply((Product){row_count, t->rank, t->length, rows, .packed = t->directions,
                       .out = t->coordinates ? scratch : out, .out_stride = t->rank},
             1);
    if (t->coordinates)
        multiply((Product){row_count, t->count, t->rank, by_rows(scratch, t->rank),
                           .packed = t->coordinates, .out = out, .out_stride = t->count},
                 1);
}
