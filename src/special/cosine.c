#include "special/cosine.h"

#include "base/numbers.h"
#include "linalg/vectors.h"
#include "special/chirp.h"

/* A matrix product is quicker than Fourier transforms for lines up to the first length. Up to the
 * second it is too, if there are as many lines as pay for making the matrix. */
enum { SHORT_LINE_MAX = 256, MATRIX_LENGTH_MAX = 1024, PLACES_PER_LINE = 8 };

/* One of the two is set. */
typedef struct {
    const float *matrix; /* a cosine in each row */
    const ChirpCosines *chirps;
} AxisPlan;

struct CosinePlan {
    Shape shape;
    AxisPlan axes[AXES_MAX];
};

/* The arrays as outer x length x inner, with the transform along the middle axis. */
typedef struct {
    int64_t outer, length, inner;
} Lines;

static float *cosine_matrix(Arena *arena, int64_t m) {
    float *matrix = NEW(arena, float, m *m), *cosines = NEW(arena, float, 4 * m);
    if (!matrix || !cosines) return NULL;
    for (int64_t i = 0; i < 4 * m; i++)
        cosines[i] = (float)cos(M_PI * (double)i / (double)(2 * m));
    for (int64_t k = 0; k < m; k++) {
        const float factor = (float)sqrt((k ? 2.0 : 1.0) / (double)m);
        for (int64_t j = 0, phase = k; j < m; j++, phase += 2 * k) {
            if (phase >= 4 * m) phase -= 4 * m;
            matrix[k * m + j] = factor * cosines[phase];
        }
    }
    return matrix;
}

CosinePlan *cosine_plan(Arena *arena, const Shape *shape, int64_t arrays) {
    CosinePlan *plan = NEW(arena, CosinePlan, 1);
    if (!plan) return NULL;
    plan->shape = *shape;
    for (int axis = 0; axis < shape->axes; axis++) {
        const int64_t m = shape->extent[axis], lines = arrays * (shape_size(shape) / m);
        if (m <= SHORT_LINE_MAX || (m <= MATRIX_LENGTH_MAX && lines * PLACES_PER_LINE > m))
            plan->axes[axis].matrix = cosine_matrix(arena, m);
        else
            plan->axes[axis].chirps = chirp_cosines_create(arena, m);
    }
    return arena->exhausted ? NULL : plan;
}

int64_t cosine_work_size(const CosinePlan *plan, int64_t count) {
    int64_t size = 0;
    for (const AxisPlan *axis = plan->axes; axis < plan->axes + plan->shape.axes; axis++)
        size = larger(size, axis->chirps ? chirp_work_size(axis->chirps)
                                         : count * shape_size(&plan->shape));
    return size;
}

static void by_matrix(const float *matrix, Lines lines, CosineWay way, float *arrays, float *in) {
    const int64_t m = lines.length, slice = m * lines.inner;
    const Strided forwards = way == TO_COSINES ? by_rows(matrix, m) : transposed(matrix, m),
                  backwards = way == TO_COSINES ? transposed(matrix, m) : by_rows(matrix, m);
    const Rows cosines = {matrix, m, m, m};
    COPY(in, arrays, lines.outer * slice);
    if (lines.outer * lines.inner == 1 && way == TO_COSINES)
        kernels()->dot_rows(&cosines, NULL, in, arrays);
    else if (lines.outer * lines.inner == 1)
        kernels()->add_rows(&cosines, NULL, in, ZERO(arrays, m));
    else if (lines.inner == 1)
        multiply(
            (Product){lines.outer, m, m, by_rows(in, m), backwards, .out = arrays, .out_stride = m},
            1);
    for (int64_t i = 0; lines.inner > 1 && i < lines.outer; i++)
        multiply((Product){m, lines.inner, m, forwards, by_rows(in + i * slice, lines.inner),
                           .out = arrays + i * slice, .out_stride = lines.inner},
                 1);
}

void cosine_apply(const CosinePlan *plan, CosineWay way, float *arrays, int64_t count,
                  float *work) {
    const Shape *shape = &plan->shape;
    for (int axis = 0; axis < shape->axes; count *= shape->extent[axis++]) {
        const Lines lines = {count, shape->extent[axis], shape_size_from(shape, axis + 1)};
        const AxisPlan *along = &plan->axes[axis];
        if (along->matrix) by_matrix(along->matrix, lines, way, arrays, work);
        for (int64_t i = 0; along->chirps && i < lines.outer * lines.inner; i++)
            chirp_cosines(along->chirps, way == FROM_COSINES,
                          arrays + i / lines.inner * lines.length * lines.inner + i % lines.inner,
                          lines.inner, work);
    }
}

planted_status cosine_transform(const Shape *shape, CosineWay way, float *arrays, int64_t count,
                                Arena *scratch, planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    const CosinePlan *plan = cosine_plan(scratch, shape, count);
    float *work = plan ? NEW(scratch, float, cosine_work_size(plan, count)) : NULL;
    if (!work) return NO_MEMORY(error);
    cosine_apply(plan, way, arrays, count, work);
    arena_rewind(scratch, mark);
    return PLANTED_OK;
}
