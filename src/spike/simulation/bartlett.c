#include "spike/simulation/bartlett.h"

#include "base/numbers.h"
#include "linalg/vectors.h"
#include "random/rng.h"

/* A triangular A gives white noise's scatter as A'A. The population's square root then colours it:
 * that is sigma I, stretched along the spike. */
planted_status covariance_draw(Covariance *c, const double *spike, double noise, uint64_t seed,
                               Arena *arena, planted_error *error) {
    const int64_t n = c->length;
    float *direction = NEW(arena, float, n);
    c->factor = NEW(arena, float, n *n);
    TRY(arena_check(arena, error));
    narrow(direction, spike, n);
    const double stretch = hypot(noise, normalise_f32(direction, n)) - noise,
                 gain = 1 / sqrt((double)c->freedom);
    LaneRngs normals = lanes_open((RngKey){seed, PURPOSE_NOISE, 0});
    Rng diagonal = rng_open((RngKey){seed, PURPOSE_RADII, 0});
    for (int64_t i = 0; i < n; i++) {
        float *row = c->factor + i * n;
        kernels()->draw(&normals, DRAW_NORMAL, row + i, n - i);
        row[i] = (float)sqrt(rng_chi_squared(&diagonal, (double)(c->freedom - i)));
        mix_f32(row, gain * noise, row, gain * stretch * dot_f32(row, direction, n), direction, n);
    }
    return PLANTED_OK;
}

int covariance_apply(void *covariance, const float *in, int64_t count, float *out) {
    const Covariance *c = covariance;
    const int64_t n = c->length;
    ZERO(out, count * n);
    for (int64_t v = 0; v < count; v += 2)
        kernels()->gram_pass(&(Rows){c->factor, n, n, n}, NULL, NULL, in + v * n,
                             (int)smaller(2, count - v), out + v * n);
    return 0;
}
