#include "spike/structure/families.h"

#include "linalg/vectors.h"
#include "random/rng.h"

/* A signal with fewer coordinates is too short to learn anything from. */
enum { LIVE_MIN = 16 };

/* Under a whitener, the law and the estimate are fitted in turn, so many times. A Gaussian law
 * needs no more than a second look, because Newton's step is exact for it. */
enum { GAUSSIAN_TURNS = 2, ENTRY_TURNS = 4 };

/* Draws of the noise, which give a wavelet band's variance to 35% or better. */
enum { NOISE_DRAWS = 4 };

/* About the degrees of freedom that fitting a law of the entries takes. A law that
 * need not be symmetric has more, so the simplest one that fits is chosen. */
static const double law_freedoms[LAW_COUNT] = {[LAW_SPARSE] = 2, [LAW_NONNEG] = 3, [LAW_ANY] = 6};

/* Periodic signals get a law for each run of cosines that is this many times the one before. */
enum { FIRST_RUN = 8, RUN_RATIO = 4 };

enum { COEFFICIENTS, SCORES, SLOPES, SPREADS, PILOT, SPARE, VECTORS };

static bool has(Structures set, Structure structure) {
    return set & STRUCTURE_BIT(structure);
}

/* Wavelets see the signal through the cosines' scores, whose noise has the cosines' scales. */
static planted_status create_wavelets(const Job *job, const Shape *shape, Families *all) {
    const int64_t n = all->length, draws = all->cosines.orthogonal ? 0 : NOISE_DRAWS;
    float *noise = NEW(job->scratch, float, draws *n),
          *work = NEW(job->scratch, float, draws ? frame_work_size(&all->cosines) : 0);
    TRY(job_memory(job));
    draw_normals((RngKey){job->seed, PURPOSE_POSTERIOR, 3}, noise, draws * n);
    for (float *draw = noise; draw < noise + draws * n; draw += n)
        frame_signal(&all->cosines, draw, draw, work);
    for (int kind = 0; kind < WAVELET_COUNT; kind++)
        all->wavelets[kind] = wavelets_create(job->scratch, (WaveletKind)kind, shape,
                                              all->laws[LAW_UNIMODAL], (Rows){noise, draws, n, n});
    TRY(job_memory(job));
    const int64_t size = wavelets_work_size(all->wavelets[0]);
    if (size == 0) all->available &= ~STRUCTURE_BIT(STRUCTURE_PEAKED);
    all->work_size = larger(all->work_size, size);
    return PLANTED_OK;
}

static planted_status create_spectral(const Job *job, const Shape *shape, double most_score,
                                      Families *all) {
    const CosinePlan *plan = cosine_plan(job->scratch, shape, 1);
    all->frequencies = sort_frequencies(job->scratch, shape);
    all->laws[LAW_UNIMODAL] = means_model_create(job->scratch, LAW_UNIMODAL);
    TRY(job_memory(job));
    TRY(frame_create(job, all->whitener, plan, &all->cosines));
    const float *precisions = whitener_is_diagonal(all->whitener) ? NULL : all->cosines.precisions;
    TRY(smooth_prior_create(
        job, &(SmoothSetting){shape, all->frequencies, precisions, .most_score = most_score},
        &all->smooth));
    all->work_size = larger(frame_work_size(&all->cosines), smooth_work_size(all->smooth));
    return has(all->available, STRUCTURE_PEAKED) ? create_wavelets(job, shape, all) : PLANTED_OK;
}

static MeansLaw law_of(Structure structure) {
    return structure == STRUCTURE_SPARSE   ? LAW_SPARSE
           : structure == STRUCTURE_NONNEG ? LAW_NONNEG
                                           : LAW_ANY;
}

planted_status families_create(const Job *job, const Shape *shape, const Whitener *whitener,
                               Structures wanted, double most_score, Families *all) {
    const int64_t n = whitener->length;
    *all = (Families){wanted, whitener, .length = n};
    for (int64_t j = 0; j < n; j++)
        all->live += whitener_diagonal(whitener, j) > 0;
    if (all->live < LIVE_MIN) all->available = 0;
    TRY(frame_create(job, whitener, NULL, &all->entries));
    if (has(all->available, STRUCTURE_SMOOTH) || has(all->available, STRUCTURE_PEAKED) ||
        has(all->available, STRUCTURE_PERIODIC))
        TRY(create_spectral(job, shape, most_score, all));
    for (Structure s = STRUCTURE_SPARSE; s <= STRUCTURE_CLUSTERED; s++)
        if (has(all->available, s))
            all->laws[law_of(s)] = means_model_create(job->scratch, law_of(s));
    if (!all->available) all->available = STRUCTURE_BIT(STRUCTURE_NONE);
    all->work_size = VECTORS * n + larger(all->work_size, frame_work_size(&all->entries));
    return job_memory(job);
}

/* The signal's variance is the excess in |f|^2, as James and Stein would have it, but never less
 * than that excess's standard error, so that the estimate keeps a direction. */
static void fit_none(const Families *all, const float *f, FamilyFit *fit) {
    const int64_t n = all->length;
    const double excess = fmax(dot_f32(f, f, n) - all->live, sqrt(2 * all->live)),
                 gain = excess / (excess + all->live);
    scale_f32(fit->white, gain, f, n);
    times_f32(fit->signal, fit->white, all->entries.scales, n);
    times_f32(fit->variances, all->entries.scales, all->entries.scales, n);
    scale_f32(fit->variances, gain, fit->variances, n);
    fit->freedom = gain * all->live;
}

/* Takes the coefficients and their variances, in `work`, to the signal. A cosine spreads its error
 * over all the places. */
static void finish(const Families *all, const Frame *frame, float *work, FamilyFit *fit) {
    const int64_t n = all->length;
    const float *spreads = work + SPREADS * n;
    double total = 0;
    frame_signal(frame, work + COEFFICIENTS * n, fit->signal, work + VECTORS * n);
    for (int64_t j = 0; j < n; j++) {
        fit->variances[j] = spreads[j] * frame->scales[j] * frame->scales[j];
        fit->freedom += frame->scales[j] > 0 ? spreads[j] : 0;
        total += fit->variances[j];
    }
    for (int64_t j = 0; frame->cosines && j < n; j++)
        fit->variances[j] = (float)(total / (double)n);
    whiten(all->whitener, fit->signal, fit->white);
}

/* Also leaves the final scores in PILOT. Each is its coefficient plus noise, with the share that
 * the other coefficients leak into it taken out, so other families can start from them. */
static void fit_smooth(const Families *all, const float *f, float *work, FamilyFit *fit) {
    const int64_t n = all->length;
    const Frame *frame = &all->cosines;
    float *x = ZERO(work + COEFFICIENTS * n, n), *scores = work + PILOT * n,
          *shrunk = work + SCORES * n, *gains = work + SLOPES * n, *rest = work + VECTORS * n;
    frame_scores(frame, f, x, scores, rest);
    for (int turn = 0; turn < (frame->orthogonal ? 1 : GAUSSIAN_TURNS); turn++) {
        smooth_gains(all->smooth, scores, gains, work + SPREADS * n, rest);
        times_f32(shrunk, scores, gains, n);
        frame_step(frame, shrunk, gains, x, rest);
        if (!frame->orthogonal) frame_scores(frame, f, x, scores, rest);
    }
    finish(all, frame, work, fit);
}

static void fit_peaked(const Families *all, const float *f, WaveletKind kind, float *work,
                       FamilyFit *fit) {
    const int64_t n = all->length;
    if (all->cosines.orthogonal)
        COPY(fit->signal, f, n);
    else
        frame_signal(&all->cosines, work + PILOT * n, fit->signal, work + VECTORS * n);
    fit->freedom =
        wavelets_denoise(all->wavelets[kind], fit->signal, fit->variances, work + VECTORS * n);
    fit->parameters = wavelet_bands(all->wavelets[kind]);
    whiten(all->whitener, fit->signal, fit->white);
}

static void fit_periodic(const Families *all, float *work, FamilyFit *fit) {
    const int64_t n = all->length;
    float *sorted = work + SCORES * n, *spreads = work + SLOPES * n;
    for (int64_t k = 0; k < n; k++)
        sorted[k] = work[PILOT * n + all->frequencies[k].place];
    for (int64_t first = 0, end = 0; first < n; first = end, fit->parameters++) {
        end = larger(FIRST_RUN, RUN_RATIO * first);
        if (2 * end > n) end = n;
        shrink_means(all->laws[LAW_UNIMODAL], sorted + first, end - first, 1, spreads + first);
    }
    for (int64_t k = 0; k < n; k++) {
        work[COEFFICIENTS * n + all->frequencies[k].place] = sorted[k];
        work[SPREADS * n + all->frequencies[k].place] = spreads[k];
    }
    finish(all, &all->cosines, work, fit);
}

/* The side of zero on which a non-negative signal would lie. */
static double skew_sign(const float *scores, int64_t n, float *squares) {
    times_f32(squares, scores, scores, n);
    return dot_f32(squares, scores, n) < 0 ? -1 : 1;
}

static void fit_entries(const Families *all, const float *f, float *work, FamilyFit *fit) {
    const int64_t n = all->length;
    const Frame *frame = &all->entries;
    float *x = ZERO(work + COEFFICIENTS * n, n), *scores = work + SCORES * n,
          *spreads = work + SPREADS * n, *rest = work + VECTORS * n;
    for (int turn = 0; turn < (frame->orthogonal ? 1 : ENTRY_TURNS); turn++) {
        frame_scores(frame, f, x, scores, rest);
        const double sign = skew_sign(scores, n, work + SPARE * n);
        scale_f32(scores, sign, scores, n);
        shrink_means(all->laws[law_of(fit->structure)], scores, n, 1, spreads);
        scale_f32(scores, sign, scores, n);
        frame_step(frame, scores, spreads, x, rest);
    }
    fit->parameters = law_freedoms[law_of(fit->structure)];
    finish(all, frame, work, fit);
}

static FamilyFit *begin_fit(FamilyFit *fit, Structure structure) {
    fit->structure = structure;
    fit->freedom = fit->parameters = 0;
    return fit;
}

int fit_families(const Families *all, Structures wanted, const float *f, FamilyFit *fits,
                 float *work) {
    int count = 0;
    if (has(wanted, STRUCTURE_NONE)) fit_none(all, f, begin_fit(fits + count++, STRUCTURE_NONE));
    if (has(wanted, STRUCTURE_SMOOTH) || has(wanted, STRUCTURE_PERIODIC) ||
        (has(wanted, STRUCTURE_PEAKED) && !all->cosines.orthogonal))
        fit_smooth(all, f, work, begin_fit(fits + count, STRUCTURE_SMOOTH));
    count += has(wanted, STRUCTURE_SMOOTH);
    for (int kind = 0; has(wanted, STRUCTURE_PEAKED) && kind < WAVELET_COUNT; kind++)
        fit_peaked(all, f, (WaveletKind)kind, work, begin_fit(fits + count++, STRUCTURE_PEAKED));
    if (has(wanted, STRUCTURE_PERIODIC))
        fit_periodic(all, work, begin_fit(fits + count++, STRUCTURE_PERIODIC));
    for (Structure s = STRUCTURE_SPARSE; s <= STRUCTURE_CLUSTERED; s++)
        if (has(wanted, s)) fit_entries(all, f, work, begin_fit(fits + count++, s));
    return count;
}
