/* The recursion carries errors and not overlaps, since one less an overlap has no digits left in
 * low noise. Every layer is scaled to a mean square of 1. */
#include "spike/theory/state_evolution.h"

#include "base/numbers.h"
#include "special/tails.h"

/* Both integrals take the trapezoid rule, whose error for a Gaussian falls as exp(-2 pi^2 / h^2) at
 * a spacing of h standard deviations: 1e-17 for h = 0.7. They reach to a tail of 1e-12. */
enum { REACH = 7, GUESS_NODES = 10 /* on each side */ };

/* An observation y is `knee` sinh(u) on an even grid of u. So the spacing is about 0.35 near the
 * kink, and grows to a tenth of y, which is 0.7 of the standard deviation of a law at REACH. */
static const double knee = 3.5, observation_step = 0.1;

/* A Gaussian spike has a fixed point at no overlap, so the start lies just beside that. */
static const double first_error = 0.999;

/* The rounds stop when no error moves by this share of itself. They are slow only next to a phase
 * transition, and have a budget for that. */
static const double settled_change = 1e-8;
enum { ROUNDS_MAX = 2000 };

/* A stronger message counts as free of noise, which keeps every square finite. */
static const double strength_max = 1e100;

/* What an observation of relu(z) says, in units of the error of an earlier guess at z. */
typedef struct {
    double variance;    /* of relu(z), given both */
    double information; /* the mean square of the correction to the guess */
} Channel;

static double normal_density(double x) {
    return exp(-square(x) / 2) / sqrt(2 * M_PI);
}

/* For z ~ N(guess, 1) and y = gain relu(z) + N(0, 1), averaged over y. Given y, z follows a mixture
 * of two truncated normals, one where the unit is off and one where it is on. */
static Channel observe_unit(double guess, double gain) {
    const double spread = hypot(1, gain), off_chance = normal_tail(guess),
                 off_shift = -normal_density(guess) / off_chance,
                 last = asinh((gain * fmax(guess, 0) + REACH * spread) / knee) / observation_step;
    Channel sum = {0, 0};
    for (int node = (int)(-asinh(REACH / knee) / observation_step); node <= last; node++) {
        const double y = knee * sinh(node * observation_step),
                     surprise = (y - gain * guess) / spread, center = (guess + gain * y) / spread,
                     on_chance = normal_tail(-center),
                     on = normal_density(surprise) / spread * on_chance,
                     off = normal_density(y) * off_chance;
        if (!(on + off > 0)) continue;
        const double hazard = on > 0 ? normal_density(center) / on_chance : 0,
                     on_mean = (center + hazard) / spread,
                     on_variance = (1 - hazard * (center + hazard)) / square(spread),
                     on_shift = (gain * surprise + hazard) / spread,
                     width = observation_step * sqrt(square(knee) + square(y));
        sum.variance += width * on * (on_variance + off / (on + off) * square(on_mean));
        sum.information += width * square(on * on_shift + off * off_shift) / (on + off);
    }
    return sum;
}

/* The same averaged over the guesses, which miss this share of z's variance. In low noise nearly
 * all lie far from the kink, where a unit is either silent or linear. That part has a closed form,
 * so the rule integrates only the rest, which is confined to the kink. */
static Channel observe_layer(double error, double gain) {
    const Channel linear = {1 / (1 + square(gain)), square(gain) / (1 + square(gain))};
    const double step = (double)REACH / GUESS_NODES;
    Channel mean = {linear.variance / 2, linear.information / 2};
    for (int node = -GUESS_NODES; node <= GUESS_NODES; node++) {
        const double guess = node * step * sqrt(1 - error), on_chance = normal_tail(-guess),
                     weight = step * sqrt(error) * normal_density(node * step * sqrt(error));
        const Channel unit = observe_unit(guess, gain);
        mean.variance += weight * (unit.variance - on_chance * linear.variance);
        mean.information += weight * (unit.information - on_chance * linear.information);
    }
    return mean;
}

/* The energy of the spike in a product with the matrix, over the noise's variance in one entry. For
 * Wishart data the product is with the scores, whose own squared cosine follows from `overlap`. */
static double message_strength(Regime r, double spike, double overlap) {
    if (r.model == MODEL_WIGNER) return r.length * overlap * square(spike / r.noise);
    const double strength = spike / square(r.noise);
    return r.freedom * strength / (1 + 1 / (strength * overlap));
}

/* Passes a message from the output down to the latent. Returns the largest relative change. */
static double update_errors(const Architecture *network, double strength, double *errors) {
    double change = 0;
    for (int layer = network->layers; layer >= 0; layer--) {
        const double before = errors[layer], width = (double)network->widths[layer];
        if (layer == 0) {
            /* The latent's norm has no bearing on the direction, so it is not counted. */
            errors[0] = 1 / (1 + strength / fmax(1, width - 1));
        } else {
            /* A ReLU halves the mean square, hence each 2. */
            const double below = errors[layer - 1];
            const Channel channel = observe_layer(below, sqrt(2 * below * strength / width));
            errors[layer] = 2 * below * channel.variance;
            strength = width * fmax(0, channel.information) / below;
        }
        change = fmax(change, fabs(errors[layer] / before - 1));
    }
    return change;
}

double posterior_squared_sine(const Architecture *network, Regime regime, double spike) {
    double errors[RELU_LAYERS_MAX + 1];
    const int top = network->layers;
    if (!(message_strength(regime, spike, 1) < strength_max)) return 0;
    for (int layer = 0; layer <= top; layer++)
        errors[layer] = first_error;
    for (int round = 0; round < ROUNDS_MAX; round++)
        if (update_errors(network, message_strength(regime, spike, 1 - errors[top]), errors) <
            settled_change)
            break;
    return errors[top];
}

double distance_at_squared_sine(double squared_sine) {
    return sqrt(2 * squared_sine / (1 + sqrt(1 - squared_sine)));
}
