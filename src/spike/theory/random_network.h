/* What a ReLU network with N(0, 1/outputs) weights does on average (Cocola, Hand and
 * Voroninski). */
#ifndef PLANTED_SPIKE_THEORY_RANDOM_NETWORK_H
#define PLANTED_SPIKE_THEORY_RANDOM_NETWORK_H

#include <stdint.h>

/* The angle between the images, under one layer, of two inputs at the angle t. */
double angle_after_layer(double t);

/* The false critical point lies at -rho times the truth. */
double saddle_ratio(int depth);

/* The expected objective f_E at x. `mean_image` gets h~, which makes its gradient 4^-depth |x|^2 x
 * - (x'h~) h~. */
double expected_objective(int depth, const double *x, const double *truth, int64_t dim,
                          double *mean_image);

/* Q, the expectation of W_{+,a}' W_{+,b}, for unit vectors a and b that are not opposite. */
void expected_layer_product(const double *a, const double *b, int64_t dim, double *product);

#endif
