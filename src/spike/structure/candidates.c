#include "spike/structure/candidates.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"

#include "spike/data/frequencies.h"

/* The sizes of nested subspaces. A threshold grows only as the fourth root of the size, so a spike
 * between two of them loses little. A subspace has at most a third of the dimensions, and its basis
 * at most 32 MB. */
static const int sizes[] = {4, 12, 40, 128};
enum { SIZE_COUNT = COUNT_OF(sizes), DIMENSIONS_PER_SIZE = 3, BASIS_FLOATS_MAX = 1 << 23 };

/* The tests split the level in these proportions, by Sidak's rule. Any split is valid. The whole
 * matrix keeps half, so that little power is lost on a spike without structure. */

static const double level_shares[SOURCE_COUNT] = {0.5, 0.35, 0.15};

/* The whole matrix and the two largest sizes. */
enum { SPARSE_STARTS = 3 };

/* An eigenvalue this significant needs no help from the subspaces. */
static const double clear_level = 1e-6;

/* A candidate is only a start, and its eigenvalue is much more precise than its vector. */
static const Precision precision = {0.05, 1, 4, 48};

/* An orthonormal basis, and the deflated matrix in it. */
typedef struct {
    int size;
    const float *basis;
    float *matrix;
    int deflated; /* the candidates that have been taken out */
} Subspace;

typedef struct {
    const Job *job;
    const CandidateSearch *search;
    Candidates *found;
    int eigenvectors; /* so many of the first candidates are the leading eigenvectors */
    /* Taking a candidate out subtracts from the matrix the outer product of its row here. */
    float *deflations;
    int deflation_count;
    Subspace subspaces[SOURCE_COUNT];
    bool is_open;
} Scan;

static planted_status reduce(const Scan *scan, int size, const float *basis, Subspace *subspace) {
    const Operator *matrix = &scan->search->matrix;
    Arena *arena = scan->job->scratch;
    const int64_t n = matrix->size;
    *subspace = (Subspace){size, basis, .matrix = NEW(arena, float, size *size)};
    const ArenaBlock *mark = arena->newest;
    float *images = NEW(arena, float, smaller(size, CANDIDATE_BLOCK) * n);
    TRY(job_memory(scan->job));
    for (int64_t first = 0; first < size; first += CANDIDATE_BLOCK) {
        const int64_t count = smaller(CANDIDATE_BLOCK, size - first);
        TRY(matrix->apply(matrix->context, basis + first * n, count, images));
        multiply((Product){count, size, n, by_rows(images, n), transposed(basis, n),
                           .out = subspace->matrix + first * size, .out_stride = size},
                 scan->job->threads);
    }
    arena_rewind(arena, mark);
    return PLANTED_OK;
}

static int largest_size(const CandidateSearch *search, int64_t available) {
    const int64_t room = smaller((int64_t)search->regime.length / DIMENSIONS_PER_SIZE,
                                 BASIS_FLOATS_MAX / search->matrix.size),
                  size = smaller(smaller(room, available), sizes[SIZE_COUNT - 1]);
    return size < sizes[0] ? 0 : (int)size;
}

static planted_status open_smooth(Scan *scan) {
    const CandidateSearch *s = scan->search;
    const int64_t n = s->matrix.size;
    const int size = largest_size(s, n);
    if (size == 0) return PLANTED_OK;
    float *basis = NEW(scan->job->scratch, float, size *n),
          *raw = NEW(scan->job->scratch, float, n);
    TRY(job_memory(scan->job));
    TRY(smoothest_directions(scan->job, s->shape, size, basis));
    if (!whitener_is_identity(s->whitener)) {
        for (float *row = basis; row < basis + size * n; row += n)
            whiten(s->whitener, COPY(raw, row, n), row);
        TRY(orthonormalise(basis, size, n, scan->job->scratch, scan->job->error));
    }
    return reduce(scan, size, basis, &scan->subspaces[FROM_NESTED]);
}

/* A sparse spike raises its columns' variances. They are ranked before any scaling of the columns,
 * which would hide that. */
static planted_status open_loud(Scan *scan) {
    const CandidateSearch *s = scan->search;
    const int64_t n = s->matrix.size;
    const int size = largest_size(s, n);
    if (size == 0) return PLANTED_OK;
    float *basis = NEW(scan->job->scratch, float, size *n);
    double *loudness = CLONE(scan->job->scratch, double, s->diagonal, n);
    TRY(job_memory(scan->job));
    for (int64_t j = 0; j < n; j++) {
        const double scale = whitener_diagonal(s->whitener, j);
        for (int k = 0; k < scan->deflation_count; k++)
            loudness[j] -= square(scan->deflations[k * n + j]);
        if (s->whitener->bands == 1 && scale > 0) loudness[j] /= square(scale);
        if (scale == 0) loudness[j] = -INFINITY;
    }
    for (int i = 0; i < size; i++) {
        const int64_t column = largest_at(loudness, n);
        basis[i * n + column] = 1;
        loudness[column] = -INFINITY;
    }
    return reduce(scan, size, basis, &scan->subspaces[FROM_LOUD]);
}

static planted_status open_subspaces(Scan *scan) {
    const CandidateSearch *s = scan->search;
    const int likely = largest_size(s, s->likely.count);
    scan->is_open = true;
    if (s->shape) TRY(open_smooth(scan));
    if (likely) TRY(reduce(scan, likely, s->likely.data, &scan->subspaces[FROM_NESTED]));
    return s->diagonal ? open_loud(scan) : PLANTED_OK;
}

/* Projecting the scores Y v out of the samples takes the covariance C to C - C v v'C / v'C v. */
static planted_status deflate(Scan *scan) {
    const CandidateSearch *s = scan->search;
    const int64_t n = s->matrix.size;
    for (int k = scan->deflation_count; k < scan->found->count; k = ++scan->deflation_count) {
        const float *vector = scan->found->vectors + k * n;
        float *image = scan->deflations + k * n;
        if (k < scan->eigenvectors)
            scale_f32(image, s->leading.values[k], vector, n);
        else
            TRY(s->matrix.apply(s->matrix.context, vector, 1, image));
        for (const float *earlier = scan->deflations; earlier < image; earlier += n)
            add_scaled_f32(image, -dot_f32(earlier, vector, n), earlier, n);
        const double value = dot_f32(image, vector, n);
        scale_f32(image, value > rounding_share * s->leading.values[0] ? 1 / sqrt(value) : 0, image,
                  n);
    }
    return PLANTED_OK;
}

static void catch_up(const Scan *scan, Subspace *subspace) {
    const int64_t n = scan->search->matrix.size, size = subspace->size;
    float along[FACTORS_MAX];
    for (; subspace->deflated < scan->deflation_count; subspace->deflated++) {
        kernels()->dot_rows(&(Rows){subspace->basis, size, n, n}, NULL,
                            scan->deflations + subspace->deflated * n, along);
        for (int64_t i = 0; i < size; i++)
            add_scaled_f32(subspace->matrix + i * size, -along[i], along, size);
    }
}

static planted_status apply_rows(void *rows, const float *in, int64_t count, float *out) {
    const int64_t size = ((const Rows *)rows)->count;
    for (int64_t i = 0; i < count; i++)
        kernels()->dot_rows(rows, NULL, in + i * size, out + i * size);
    return PLANTED_OK;
}

/* `vector` is in the subspace's own coordinates. */
static planted_status top_of(const Scan *scan, Rows matrix, double *value, float *vector) {
    Spectrum top = {1, .values = value, .vectors = vector};
    for (int64_t i = 0; i < matrix.count; i++)
        vector[i] = 1 / sqrtf((float)i + 1);
    return lanczos(&(Operator){matrix.count, apply_rows, &matrix}, precision, &top,
                   scan->job->scratch, scan->job->error);
}

/* Loud columns were chosen by the diagonal, so they are tested without it. In Gaussian noise the
 * columns' correlations are independent of their variances, and a Wigner matrix's entries of each
 * other. The top eigenvalue is then a little below the law's, which errs on the safe side. No
 * column is scaled up: many strong spikes take dimensions from all of them, which that would undo.
 */
static void forget_diagonal(const Scan *scan, const Subspace *subspace, float *matrix) {
    const Regime *regime = &scan->search->regime;
    const double freedom_share =
                     fmax(1, regime->freedom - scan->found->count) / fmax(1, regime->freedom),
                 least_variance = rounding_share * scan->search->leading.values[0];
    const int size = subspace->size;
    float scales[FACTORS_MAX];
    for (int i = 0; i < size; i++) {
        const double variance = subspace->matrix[i * size + i];
        scales[i] = variance > least_variance
                        ? (float)fmin(1, regime->noise * sqrt(freedom_share / variance))
                        : 0;
    }
    COPY(matrix, subspace->matrix, size * size);
    for (int i = 0; i < size; i++) {
        float *row = matrix + i * size;
        if (regime->model == MODEL_WIGNER) {
            row[i] = 0;
            continue;
        }
        times_f32(row, row, scales, size);
        scale_f32(row, scales[i], row, size);
    }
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
    while (sizes[count - 1] < subspace->size)
        count++;
    if (kind == FROM_LOUD) forget_diagonal(scan, subspace, work);
    for (int i = 0; i < count; i++) {
        const int size = (int)smaller(sizes[i], subspace->size);
        double value = 0;
        float vector[FACTORS_MAX];
        TRY(top_of(scan,
                   (Rows){kind == FROM_LOUD ? work : subspace->matrix, size, size, subspace->size},
                   &value, vector));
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
        catch_up(scan, &scan->subspaces[kind]);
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
        catch_up(scan, whole);
        TRY(top_of(scan, (Rows){whole->matrix, whole->size, whole->size, whole->size}, &value,
                   vector));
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
    TRY(top_of(scan, (Rows){subspace->matrix, choice->size, choice->size, subspace->size}, &value,
               coordinates));
    if (candidate->source == FROM_LOUD) /* with its diagonal again */
        candidate->eigenvalue =
            deflated(scan->search->regime, choice->size, scan->deflation_count, value);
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
    for (int i = SIZE_COUNT + 1 - SPARSE_STARTS; i < SIZE_COUNT && sizes[i - 1] < loud->size; i++)
        TRY(add_vector(scan,
                       &(Choice){{.source = FROM_LOUD}, loud, (int)smaller(sizes[i], loud->size)},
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
    Scan scan = {job, s, found, .deflations = NEW(job->scratch, float, most *n),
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
