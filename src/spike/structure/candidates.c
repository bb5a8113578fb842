#include "spike/structure/candidates.h"

#include "linalg/vectors.h"

#include "spike/structure/subspaces.h"

/* The tests split the level in these proportions, by Sidak's rule. Any split is valid. The whole
 * matrix keeps half, so that little power is lost on a spike without structure. */

static const double level_shares[SOURCE_COUNT] = {0.5, 0.35, 0.15};

/* The whole matrix and the two largest sizes. */
enum { SPARSE_STARTS = 3 };

/* An eigenvalue this significant needs no help from the subspaces. */
static const double clear_level = 1e-6;

typedef struct {
    const Job *job;
    const CandidateSearch *search;
    Candidates *found;
    int eigenvectors; /* so many of the first candidates are the leading eigenvectors */
    Deflated left;    /* without the candidates so far */
    Subspace subspaces[SOURCE_COUNT];
    bool is_open;
} Scan;

static planted_status open_subspaces(Scan *scan) {
    const CandidateSearch *s = scan->search;
    scan->is_open = true;
    TRY((s->shape ? smooth_subspace : likely_subspace)(&scan->left, &scan->subspaces[FROM_NESTED]));
    return s->diagonal ? loud_subspace(&scan->left, &scan->subspaces[FROM_LOUD]) : PLANTED_OK;
}

/* Projecting the scores Y v out of the samples takes the covariance C to C - C v v'C / v'C v. */
static planted_status deflate(Scan *scan) {
    const CandidateSearch *s = scan->search;
    const int64_t n = s->matrix.size;
    for (int k = scan->left.count; k < scan->found->count; k = ++scan->left.count) {
        const float *vector = scan->found->vectors + k * n;
        float *image = scan->left.deflations + k * n;
        if (k < scan->eigenvectors)
            scale_f32(image, s->leading.values[k], vector, n);
        else
            TRY(s->matrix.apply(s->matrix.context, vector, 1, image));
        for (const float *earlier = scan->left.deflations; earlier < image; earlier += n)
            add_scaled_f32(image, -dot_f32(earlier, vector, n), earlier, n);
        const double value = dot_f32(image, vector, n);
        scale_f32(image, value > rounding_share * s->leading.values[0] ? 1 / sqrt(value) : 0, image,
                  n);
    }
    return PLANTED_OK;
}

static double tested(const CandidateSearch *s, Eigenvalue e) {
    return e.excess > rounding_share * s->leading.values[0] ? p_value_of(e) : 1;
}

/* The chance of so small a p-value in any of the tests, for one with this share of the level. */
static double sidak(double p_value, double share) {
    return -expm1(log1p(-p_value) / share);
}

/* The best vector so far. */
typedef struct {
    Candidate candidate;
    const Subspace *subspace;
    int size;
} Choice;

static planted_status try_subspaces(const Scan *scan, CandidateSource kind, double whole_share,
                                    float *work, Choice *best) {
    const CandidateSearch *s = scan->search;
    const Subspace *subspace = &scan->subspaces[kind];
    const int removed = scan->found->count;
    int count = 1;
    while (nested_sizes[count - 1] < subspace->size)
        count++;
    if (kind == FROM_LOUD) forget_diagonal(&scan->left, subspace, work);
    for (int i = 0; i < count; i++) {
        const int size = (int)smaller(nested_sizes[i], subspace->size);
        double value = 0;
        float vector[FACTORS_MAX];
        TRY(top_eigenpair(
            &scan->left,
            (Rows){kind == FROM_LOUD ? work : subspace->matrix, size, size, subspace->size}, &value,
            vector));
        const Eigenvalue e = deflated(s->regime, size, removed, value);
        const double share = level_shares[kind] / count,
                     p_value = sidak(tested(s, e), share * whole_share / level_shares[FROM_WHOLE]);
        Candidate *c = &best->candidate;
        c->subspace_p_value = fmin(c->subspace_p_value, sidak(p_value, 1 / (1 - whole_share)));
        const bool is_preferred =
            s->prefers_subspaces && c->source == FROM_WHOLE && p_value < s->level;
        if (!(p_value < c->p_value) && !is_preferred) continue;
        *best = (Choice){{p_value, c->whole_p_value, c->subspace_p_value, kind, e}, subspace, size};
    }
    return PLANTED_OK;
}

static planted_status choose_among_subspaces(Scan *scan, Choice *best) {
    double total = level_shares[FROM_WHOLE];
    if (!scan->is_open) TRY(open_subspaces(scan));
    const ArenaBlock *mark = scan->job->scratch->newest;
    float *work = NEW(scan->job->scratch, float,
                      scan->subspaces[FROM_LOUD].size * scan->subspaces[FROM_LOUD].size);
    TRY(job_memory(scan->job));
    for (CandidateSource kind = FROM_NESTED; kind < SOURCE_COUNT; kind++)
        total += scan->subspaces[kind].size ? level_shares[kind] : 0;
    const double whole_share = level_shares[FROM_WHOLE] / total;
    best->candidate.p_value = sidak(best->candidate.whole_p_value, whole_share);
    for (CandidateSource kind = FROM_NESTED; kind < SOURCE_COUNT; kind++) {
        if (scan->subspaces[kind].size == 0) continue;
        subspace_catch_up(&scan->left, &scan->subspaces[kind]);
        TRY(try_subspaces(scan, kind, whole_share, work, best));
    }
    arena_rewind(scan->job->scratch, mark);
    return PLANTED_OK;
}

/* The top eigenvalue of the deflated matrix. Once a subspace has given a candidate, it is sought
 * among the leading eigenvectors of the whole, which can only understate it. */
static planted_status begin_choice(Scan *scan, Choice *choice) {
    const CandidateSearch *s = scan->search;
    const int k = scan->found->count;
    Subspace *whole = &scan->subspaces[FROM_WHOLE];
    double value = s->leading.values[scan->eigenvectors];
    if (k > scan->eigenvectors) {
        float vector[FACTORS_MAX];
        subspace_catch_up(&scan->left, whole);
        TRY(top_eigenpair(&scan->left, (Rows){whole->matrix, whole->size, whole->size, whole->size},
                          &value, vector));
    }
    const Eigenvalue e = later_eigenvalue(s->regime, k, value);
    const double p_value = tested(s, e);
    *choice = (Choice){
        {sidak(p_value, level_shares[FROM_WHOLE]), p_value, 1, FROM_WHOLE, e}, whole, whole->size};
    return PLANTED_OK;
}

static planted_status add_vector(const Scan *scan, const Choice *choice, Candidates *list) {
    const int64_t n = scan->search->matrix.size;
    const Subspace *subspace = choice->subspace;
    Candidate *candidate = list->each + list->count;
    float *vector = list->vectors + list->count++ * n, coordinates[FACTORS_MAX];
    double value = 0;
    *candidate = choice->candidate;
    TRY(top_eigenpair(&scan->left,
                      (Rows){subspace->matrix, choice->size, choice->size, subspace->size}, &value,
                      coordinates));
    if (candidate->source == FROM_LOUD) /* with its diagonal again */
        candidate->eigenvalue =
            deflated(scan->search->regime, choice->size, scan->left.count, value);
    kernels()->add_rows(&(Rows){subspace->basis, choice->size, n, n}, NULL, coordinates, vector);
    normalise_f32(vector, n);
    return PLANTED_OK;
}

static planted_status accept(Scan *scan, const Choice *choice) {
    const int64_t n = scan->search->matrix.size;
    Candidates *found = scan->found;
    if (found->count > scan->eigenvectors || choice->candidate.source != FROM_WHOLE)
        return add_vector(scan, choice, found);
    found->each[found->count++] = choice->candidate;
    COPY(found->vectors + scan->eigenvectors * n, choice->subspace->basis + scan->eigenvectors * n,
         n);
    scan->eigenvectors++;
    return PLANTED_OK;
}

/* The whole matrix's vector, and those of the larger sets of loud columns. */
static planted_status list_sparse_starts(const Scan *scan, Choice whole, Candidates *starts) {
    const Subspace *loud = &scan->subspaces[FROM_LOUD];
    if (loud->size == 0) return PLANTED_OK;
    TRY(add_vector(scan, &whole, starts));
    for (int i = SIZE_COUNT + 1 - SPARSE_STARTS; i < SIZE_COUNT && nested_sizes[i - 1] < loud->size;
         i++)
        TRY(add_vector(
            scan, &(Choice){{.source = FROM_LOUD}, loud, (int)smaller(nested_sizes[i], loud->size)},
            starts));
    return PLANTED_OK;
}

static bool is_clear(const CandidateSearch *s, const Candidate *c) {
    return !s->prefers_subspaces && c->whole_p_value < clear_level &&
           (s->is_lone || pca_leftover(c->eigenvalue) < null_spread(s->regime));
}

static Candidates new_candidates(const Job *job, int most, int64_t n) {
    return (Candidates){0, NEW(job->scratch, Candidate, most), NEW(job->scratch, float, most *n)};
}

planted_status find_candidates(const Job *job, const CandidateSearch *s, Candidates *found) {
    const int64_t n = s->matrix.size;
    const int leading = s->leading.count, most = s->most;
    const bool has_subspaces = s->shape || s->likely.count || s->diagonal;
    *found = new_candidates(job, most, n);
    if (s->sparse_starts) *s->sparse_starts = new_candidates(job, SPARSE_STARTS, n);
    const ArenaBlock *mark = job->scratch->newest;
    Scan scan = {job, s, found, .left = {job, s, NEW(job->scratch, float, most *n), 0},
                 .subspaces[FROM_WHOLE] = {leading, s->leading.vectors,
                                           NEW(job->scratch, float, leading *leading), 0}};
    TRY(job_memory(job));
    for (int k = 0; k < leading; k++)
        scan.subspaces[FROM_WHOLE].matrix[k * leading + k] = (float)s->leading.values[k];
    while (found->count < most && scan.eigenvectors < leading) {
        Choice choice;
        TRY(deflate(&scan));
        TRY(begin_choice(&scan, &choice));
        const Choice whole = choice;
        if (!has_subspaces || found->count >= s->searched)
            choice.candidate.p_value = choice.candidate.whole_p_value;
        else if (!is_clear(s, &choice.candidate))
            TRY(choose_among_subspaces(&scan, &choice));
        if (s->sparse_starts && found->count == 0)
            TRY(list_sparse_starts(&scan, whole, s->sparse_starts));
        const bool is_significant = choice.candidate.p_value < s->level;
        if (found->count >= s->least && !is_significant) break;
        TRY(accept(&scan, &choice));
        if (found->count >= s->least && !is_significant) break;
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
