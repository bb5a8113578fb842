/* What the theory of the two models predicts. docs/theory-index.md and docs/theory-spike.md
 * explain each quantity. */
#ifndef PLANTED_THEORY_H
#define PLANTED_THEORY_H

#include "planted/prior.h"

PLANTED_BEGIN_DECLARATIONS

/* From the schema, by `make docs`.
 * Inputs:
 *   inputs                Your own samples, one in each row, in place of a law and a dimension
 * Options:
 *   link                  The teacher's link (required): linear, relu, abs, sign, square, tanh,
 *                         sigmoid, erf, sin, cos, softplus, hermiteJ, hermite:c0,c1,...,
 *                         gegenbauerJ, or an expression in t such as t^3-3*t
 *   student               The link that SGD fits (default: the teacher's)
 *   label-noise           Standard deviation of Gaussian noise on the labels (default: 0)
 *   label-transform       Fit this function of each label t, such as tanh(3*t)
 *   dim                   The dimension (required without your own rows)
 *   inputs                The law of the inputs: gaussian, sphere, ball, student:DOF, cube,
 *                         rademacher or laplace (default: gaussian)
 *   spike-strength        Add this much to the inputs' variance along one direction (default: 0)
 *   spike-overlap         The overlap of that direction with the true one (default: 1)
 *   correlation           The correlation of neighbouring coordinates, in an autoregression of
 *                         order 1 (default: 0)
 *   whiten                Remove the correlations between your own columns (true|false; default:
 *                         false)
 *   input-noise           Add fresh Gaussian noise of this many standard deviations to your own
 *                         rows (default: 0)
 *   step                  The step size to predict times for (default: that of a run)
 *   start-overlap         The overlap to predict times from (default: up to 2/sqrt(dim) above
 *                         the basin's edge)
 *   points                Overlaps from -1 to 1 at which to give the curves (default: 101)
 *   samples               Monte Carlo samples (default: 200,000, or fewer above 10,000
 *                         dimensions)
 *   direction             Where the true direction lies, which matters only without spherical
 *                         symmetry (random|axis; default: random)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   dim                   The dimension (integer)
 *   information_exponent  The first degree s at which both links correlate with a polynomial of
 *                         one coordinate (integer)
 *   critical_step         For the square loss: the step above which runs wander (number)
 *   step_rule             What chose the steps: paper, drift or given (text)
 *   step                  The step up to weak recovery (number)
 *   later_step            The step after it (number)
 *   start_overlap         The overlap from which the times are predicted (number)
 *   hitting_time          The steps from there to overlap 0.5, by the drift that counts SGD's
 *                         own noise (number)
 *   strong_hitting_time   The same to 0.99 (number)
 *   plateau               Without a schedule: the overlap at which the run settles (number)
 *   noiseless_hitting_time The steps to 0.5 by the loss's drift alone, as in the paper (number)
 *   noiseless_strong_hitting_time The same to 0.99 (number)
 *   method                quadrature, or monte_carlo for inputs without spherical symmetry
 *                         (text)
 *   overlap               The overlaps m at which the curves are given (vector)
 *   loss                  l(m) = E (f(x . theta) - phi(x . theta*))^2, for the student f
 *                         (vector)
 *   drift                 -(1 - m^2) l'(m): the mean change of m in a step, divided by the step
 *                         (vector)
 *   step_noise            V(m): SGD's own noise takes step m V(m) / 2 from that drift (vector)
 *   hermite               The teacher's Hermite coefficients, up to degree 32 (vector)
 *   gegenbauer            The energies beta_j in l(m) = l(1) + 2 sum beta_j (1 - P_j(m))
 *                         (vector)
 *   link_energy           E phi^2. Without a student it is the sum of all beta_j (number)
 *   basin_edge            b, the largest zero of the drift in [0, 1). Above it, small steps lead
 *                         to theta* (number)
 *   basin_chance          The exact chance that a start on the half-sphere lies above b (number)
 *   lpg_order             The order of local polynomial growth (number)
 *   lpg_constant          The largest C with drift >= C (1 - m) (m - b)^(order - 1) above b
 *                         (number)
 *   lpg_tail              The sum over degrees above s that Proposition 4.3 needs to be small,
 *                         up to degree 32 (number)
 *   generative_exponent   For Gaussian inputs, as are the next four: the first k with L_k > 0;
 *                         NaN if it is above 8 (integer)
 *   generative_energies   L_k = E (E[h_k(x . theta*) | y])^2, for k from 1 to 8 (vector)
 *   weak_threshold        The samples for each dimension from which weak recovery is efficient:
 *                         0 for exponent 1, 1 / (2 L_2) for exponent 2, and infinite above
 *                         (number)
 *   transform_labels      Labels y, at evenly spaced quantiles (vector)
 *   best_transform        E[h_k(x . theta*) | y] at each, for the generative exponent k (vector)
 *   samples               By Monte Carlo, as are the rest: the samples used (integer)
 *   circles               The great circles through a random theta* that the curves average
 *                         (integer)
 *   loss_spread           With several circles: the standard deviation of their losses (vector)
 *   loss_error            The loss's standard errors (vector)
 *   drift_error           The drift's standard errors (vector)
 *   gaussian_loss         The loss for Gaussian inputs (vector)
 *   gaussian_drift        The drift for Gaussian inputs (vector)
 *   loss_gap              The largest distance from the Gaussian loss; judge it against
 *                         loss_error (number)
 *   drift_gap             The same for the drift (number)
 *   chi                   The largest sum of the squared 4-norms of theta and theta* on a circle
 *                         (number)
 *   wasserstein_bound     A lower bound on the paper's projected distance from Gaussian inputs
 *                         (number)
 *   wasserstein_gaussian  The same for as many Gaussian samples, which is what sampling alone
 *                         gives (number) */
PLANTED_API planted_options *planted_index_landscape_options_create(void);

/* Gives the vectors "overlap", "loss" and "drift", the link's spectra, and what follows from them.
 * `inputs` are the caller's own samples of x, one in each row, or NULL for the option "inputs". */
PLANTED_API planted_status planted_index_landscape(const planted_matrix *inputs,
                                                   const planted_options *options,
                                                   planted_result **result, planted_error *error);

/* From the schema, by `make docs`.
 * Options:
 *   link                  The teacher's link (required): linear, relu, abs, sign, square, tanh,
 *                         sigmoid, erf, sin, cos, softplus, hermiteJ, hermite:c0,c1,...,
 *                         gegenbauerJ, or an expression in t such as t^3-3*t
 *   student               The link that SGD fits (default: the teacher's)
 *   label-noise           Standard deviation of Gaussian noise on the labels (default: 0)
 *   label-transform       Fit this function of each label t, such as tanh(3*t)
 *   dim                   The dimension (required)
 *   inputs                The law of the inputs: gaussian, sphere, ball, student:DOF, cube,
 *                         rademacher or laplace (default: gaussian)
 *   spike-strength        Add this much to the inputs' variance along one direction (default: 0)
 *   loss                  (f - y)^2, or -2 y f (default: square, or correlation with smoothing)
 *                         (square|correlation)
 *   batch                 Fresh samples that each step averages (default: 1)
 *   reuse                 Use each sample twice: look ahead on it, and then step from the old
 *                         point (true|false; default: false)
 *   look-ahead            With reuse: the step size of looking ahead (default: 0.5/dim)
 *   smoothing             Average the loss over directions this far from theta; auto is
 *                         dim^(1/4)
 *   step                  The step size (default: by the step rule, in two phases)
 *   later-step            The step size after weak recovery (default: the first step, if that or
 *                         a schedule is given)
 *   step-rule             paper goes by the information exponent; drift by the drift and SGD's
 *                         own noise; auto takes the paper's steps where they converge
 *                         (auto|paper|drift; default: auto)
 *   schedule              Multiply step number t by this, such as 1/(1+t/2000)
 *   start-overlap         The least start that the run should serve (default: a typical one
 *                         inside the basin)
 *   confidence            The chance that at least one of the restarts begins that well
 *                         (default: 0.95)
 *   steps                 Predict the overlap after this many steps
 *   records               With steps: predict it at this many evenly spaced times
 * Keys:
 *   dim                   The dimension (integer)
 *   information_exponent  The first degree s at which both links correlate with a polynomial of
 *                         one coordinate (integer)
 *   critical_step         For the square loss: the step above which runs wander (number)
 *   step_rule             What chose the steps: paper, drift or given (text)
 *   step                  The step up to weak recovery (number)
 *   later_step            The step after it (number)
 *   start_overlap         The overlap from which the times are predicted (number)
 *   hitting_time          The steps from there to overlap 0.5, by the drift that counts SGD's
 *                         own noise (number)
 *   strong_hitting_time   The same to 0.99 (number)
 *   plateau               Without a schedule: the overlap at which the run settles (number)
 *   noiseless_hitting_time The steps to 0.5 by the loss's drift alone, as in the paper (number)
 *   noiseless_strong_hitting_time The same to 0.99 (number)
 *   steps                 The steps that a median run needs to reach overlap 0.99 (integer)
 *   samples               The samples in those steps (integer)
 *   start_chance          The chance that a random start is as good as start_overlap (number)
 *   restarts              The starts that make at least one that good, at the given confidence
 *                         (integer)
 *   predicted_overlap     With steps: the overlap after them (number)
 *   trajectory_steps      With records: the steps at which the overlap is predicted (vector)
 *   predicted_trajectory  With records: the overlaps then (vector) */
PLANTED_API planted_options *planted_sgd_plan_options_create(void);

/* Gives the "step", the "steps" and the "restarts" for a run of SGD. */
PLANTED_API planted_status planted_sgd_plan(const planted_options *options, planted_result **result,
                                            planted_error *error);

/* From the schema, by `make docs`.
 * Inputs:
 *   prior                 A bias-free ReLU network
 * Options:
 *   points                Grid points along each side of the plane (default: 81)
 *   reach                 Half the plane's side, in units of the true latent's length (default:
 *                         1.3)
 *   pairs                 Pairs of inputs on which to sample each layer's weight distribution
 *                         (default: 16)
 *   model                 The data for the theorem's noise level; the surfaces are noiseless
 *                         (wishart|wigner; default: wishart)
 *   samples               Their samples (default: 200)
 *   noise                 Their noise level sigma or nu (default: 1)
 *   amplitude             Their spike's norm (default: 1)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   depth                 The network's layers (integer)
 *   rho                   The expected objective has a flat saddle at -rho x*; it is 1/pi at
 *                         depth 2, and rises to 1 with depth (number)
 *   grid                  Positions along each side of a random plane through the true latent x*
 *                         (vector)
 *   objective             This network's values on the grid; rows run across x* (matrix)
 *   expected              The limit for wide Gaussian layers of the same depth (matrix)
 *   expansivity           Each layer's outputs over its inputs. The theorems need this to be
 *                         large (vector)
 *   weight_distribution   For each layer, a lower bound on the paper's epsilon; NaN above 1,024
 *                         inputs (vector)
 *   omega                 The noise level of the paper's Theorem 2 (number)
 *   omega_limit           The largest that it allows. Here and in the radii, its unknown
 *                         constants are taken as 1 (number)
 *   radius_truth          r+ over |x*|, at the largest sampled epsilon: outside it and r- there
 *                         is a way down (number)
 *   radius_saddle         r- over |x*|, around -rho x* (number)
 *   radius_origin         1 / (16 pi): within this share of |x*|, descent leads away from zero
 *                         (number) */
PLANTED_API planted_options *planted_spike_landscape_options_create(void);

/* Gives the matrices "objective" and "expected" on a plane through the true latent, and each
 * layer's "expansivity" and "weight_distribution". The prior must be a bias-free ReLU network. */
PLANTED_API planted_status planted_spike_landscape(const planted_prior *prior,
                                                   const planted_options *options,
                                                   planted_result **result, planted_error *error);

/* From the schema, by `make docs`.
 * Inputs:
 *   prior                 Take the sizes from this prior
 * Options:
 *   model                 wishart counts samples; wigner counts independent matrices to average
 *                         (wishart|wigner; default: wishart)
 *   error                 The target distance between the estimated and the true unit directions
 *                         (default: 0.2)
 *   network               Plan for a random ReLU network, such as 30,250,1700
 *   length                The spike's length (required without a prior or a network)
 *   latent-dim            The prior's latent dimension (required without a prior or a network)
 *   amplitude             The spike's norm (default: 1)
 *   noise                 The noise level sigma or nu (default: 1)
 * Keys:
 *   model                 wishart or wigner (text)
 *   theory                Behind the samples with the prior: state_evolution, or else
 *                         tangent_space (text)
 *   cosine                The cosine that the target error amounts to (number)
 *   samples               The samples that it needs with the prior (integer)
 *   pca_samples           The samples that PCA needs (integer)
 *   pca_threshold         The samples below which PCA finds nothing (integer)
 *   largest_noise         For wigner: the largest noise at which one matrix will do; infinite if
 *                         any will (number)
 *   pca_largest_noise     The same for PCA (number) */
PLANTED_API planted_options *planted_spike_plan_options_create(void);

/* Gives the "samples" and "pca_samples" that a target error needs. With `prior` NULL, the options
 * give the sizes. */
PLANTED_API planted_status planted_spike_plan(const planted_prior *prior,
                                              const planted_options *options,
                                              planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
