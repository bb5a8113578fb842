/* Spike recovery: a rank-one signal y under noise.
 *
 *   wishart:  Y = u y' + sigma Z, with one sample in each row
 *   wigner:   Y = y y' + nu H, square and symmetric */
#ifndef PLANTED_SPIKE_H
#define PLANTED_SPIKE_H

#include "planted/prior.h"

PLANTED_BEGIN_DECLARATIONS

/* From the schema, by `make docs`.
 * Inputs:
 *   data                  Samples in rows, or for wigner one symmetric matrix; NaN is a missing
 *                         cell
 *   prior                 What the spike should look like, if that is known
 *   background            Rows of the noise alone, such as blanks or baselines: they teach the
 *                         noise, and give an exact test (by planted_options_set_input)
 *   truth                 The true spike, or a row for each, to score the estimates against (by
 *                         planted_options_set_input)
 * Options:
 *   model                 wishart: rows are samples; wigner: one symmetric matrix
 *                         (wishart|wigner; default: wishart)
 *   method                auto runs the best method for the prior, or learns a prior from the
 *                         data, and adds a p-value and a verdict
 *                         (auto|amp|map|mm|lbfgs|descent|pca|lamp|power|nonneg|sparse|mean;
 *                         default: auto)
 *   components            How many spikes to find, up to 100; auto keeps those with p < 0.05
 *                         (K|auto; default: 1)
 *   structure             Without a prior: the kind to learn from the data; auto weighs all by
 *                         their evidence, and none is PCA
 *                         (auto|none|smooth|peaked|periodic|sparse|nonneg|clustered; default:
 *                         auto)
 *   strength              varying: each sample holds the signal at a random strength; steady:
 *                         all hold it alike, as with an evoked response (varying|steady;
 *                         default: varying)
 *   shape                 The shape of one sample, such as 28x28 (default: the data's or the
 *                         prior's)
 *   noise                 The noise level sigma or nu (default: estimated)
 *   center                Subtract each column's mean (true|false; default: true)
 *   noise-model           How the noise is correlated: not at all, between neighbours, or by
 *                         factors that a background shows; auto tests for each
 *                         (auto|white|stationary|factors; default: auto)
 *   row-noise             Whether rows differ in noise; auto tests for it (auto|even|uneven;
 *                         default: auto)
 *   column-noise          Whether columns differ in noise; auto tests for it (auto|even|uneven;
 *                         default: auto)
 *   keep-outliers         Keep wild cells, and rows of one value throughout (true|false;
 *                         default: false)
 *   step                  Step of descent, from starts of norm 1 (default: both scaled to the
 *                         data)
 *   iterations            Most iterations (default: the method's own)
 *   starts                Starts, in opposite pairs (default: 2, or 4 for map)
 *   misfit                Share of a spike's energy outside a decoder's range (default: as
 *                         measured by prior fit, or 0.1)
 *   sparsity              Entries that the method sparse keeps (default: a quarter)
 *   compare               Also run every other method that applies (true|false; default: false)
 *   with-pca              Also run plain PCA, as a truth or a comparison does (true|false;
 *                         default: false)
 *   with-spectrum         Also find the next ten eigenvalues, as a picture does (true|false;
 *                         default: false)
 *   with-scores           Also find each sample's strengths (true|false; default: false)
 *   with-denoised         Also find the posterior mean of the clean data (true|false; default:
 *                         false)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   finding               The result in one sentence (text)
 *   verdict               With auto: found, no_signal, prior_mismatch or undecided (text)
 *   test                  With auto: the test behind the verdict (text)
 *   p_value               With auto: the chance of such evidence in pure noise; NaN if undecided
 *                         (number)
 *   eigenvalue_p_value    With auto: the part of it for a spike of any shape (number)
 *   prior_p_value         With auto and a prior: the part for a spike like the prior's signals
 *                         (number)
 *   structure_p_value     With auto, no prior and white noise: the part for a smooth or a sparse
 *                         spike (number)
 *   model                 wishart or wigner (text)
 *   method                The method that gave the estimate (text)
 *   structure             With auto and no prior: the kind of prior that the first component
 *                         chose (text)
 *   components            The spikes that were estimated, from the strongest on; auto may find
 *                         none (integer)
 *   basis                 With several: separate, if the prior tells the spikes apart; or else
 *                         an orthogonal or a sparse basis of their span (text)
 *   amplitudes            Each component's norm (vector)
 *   p_values              With auto: for component j, the chance of such evidence with only j -
 *                         1 (vector)
 *   predicted_cosines     Each one's expected cosine with its spike, or with the spikes' span
 *                         unless they are separate (vector)
 *   structures            With auto and no prior: the kind of prior that each one chose (texts)
 *   estimates             The components, one in each row, with their amplitudes (matrix)
 *   uncertainties         The uncertainty of each, in the same rows (matrix)
 *   eigenvalues           The leading eigenvalues, of the whitened covariance over the noise's
 *                         variance, or of a Wigner matrix over its noise (vector)
 *   noise_edge            The eigenvalue that pure noise passes one time in a hundred (number)
 *   amplitude             The estimate's norm (number)
 *   predicted_cosine      With auto, amp or pca: the expected cosine with the truth (number)
 *   estimate              The spike, or the first of several, with its amplitude (vector)
 *   uncertainty           Beside a predicted cosine: each coordinate's expected error, as a
 *                         standard deviation (vector)
 *   score_weights         Their product with a centred row is its least-squares score along the
 *                         estimate (vector)
 *   average               For a steady signal: the rows' plain average (vector)
 *   scores                With with-scores: each row's least-squares strength of each component;
 *                         NaN if its observed cells do not fix them (matrix)
 *   denoised              With with-denoised: the posterior mean of the clean data (matrix)
 *   remainder_share       If denoising found signal beyond the components: its share of the
 *                         variance given as noise (number)
 *   samples               The data's rows (integer)
 *   columns               The data's columns (integer)
 *   constant_columns      Columns that hold one value, where the estimate comes from the prior
 *                         (integer)
 *   missing_cells         Cells that are NaN (integer)
 *   dropped_rows          The first 1,000 rows that were left out, counted from 1 (vector)
 *   wild_cells            The row and column of the first 1,000 cells that were left out,
 *                         counted from 1 (matrix)
 *   data_passes           Passes over the data (integer)
 *   noise                 The noise level sigma or nu (number)
 *   noise_model           white, stationary, factors or stationary+factors (text)
 *   noise_summary         What was found in the noise, and what was done about it (text)
 *   strength              For wishart: varying or steady (text)
 *   row_noise             For wishart: even or uneven (text)
 *   column_noise          For wishart: even or uneven (text)
 *   noise_factors         For wishart: the shared factors that were whitened (integer)
 *   background_rows       For wishart: the background's rows (integer)
 *   column_means          For wishart: the mean of each column of the data (vector)
 *   background_means      The mean of each column of the background (vector)
 *   cosine                With a truth: the estimate's cosine with it, or the mean of cosines
 *                         (number)
 *   cosines               With a truth: each component's cosine with the spike that it is
 *                         matched to (vector)
 *   matches               The truth's row for each component, counted from 1; 0 for none
 *                         (vector)
 *   span_cosine           With a truth: the mean cosine of its spikes with the components' span
 *                         (number)
 *   pca_cosine            The same for PCA, unless that is the method (number)
 *   pca_cosines           The same for each of PCA's components (vector)
 *   pca_matches           The truth's row for each of those (vector)
 *   pca_span_cosine       The same for their span (number)
 *   average_cosine        The same for a steady signal's plain average (number)
 *   pca_agreement         Where PCA was run too: its cosine with the estimate (number)
 *   pca_estimate          PCA's estimate, with the sign that agrees with the estimate (vector)
 *   pca_estimates         The same for each component (matrix)
 *   comparison_method     With compare: the methods, from the one that gave the estimate (texts)
 *   comparison_cosine     Each one's cosine with the truth; NaN without a truth (vector)
 *   comparison_agreement  Each one's cosine with the estimate (vector)
 *   comparison_amplitude  Each one's amplitude (vector)
 *   comparison_seconds    Each one's time (vector)
 *   comparison_estimates  Each one's estimate, with the sign that agrees with the first (matrix) */
PLANTED_API planted_options *planted_spike_options_create(void);

/* Gives the vector "estimate", which is y with its amplitude, and the report. `prior` may be NULL.
 * The data are read in place, and NaN marks a missing cell. */
PLANTED_API planted_status planted_spike_recover(const planted_matrix *data,
                                                 const planted_prior *prior,
                                                 const planted_options *options,
                                                 planted_result **result, planted_error *error);

/* Replaces each of the values by its sum over all processes, which must all get the same bits. A
 * nonzero return cancels the job. */
typedef int (*planted_sum)(void *context, double *values, int64_t count);

/* The same recovery of Wishart data whose rows are split between processes. Each calls it with its
 * own rows, which start at `first_row` (from 0) of the whole, and otherwise with the same arguments
 * and kernels, and with the whole background. All get the same result. If each share starts at a
 * multiple of PLANTED_SHARE_ROWS, the result is that of one process, to rounding; otherwise a
 * resampled p-value may come from other random draws. */
enum { PLANTED_SHARE_ROWS = 16 };
PLANTED_API planted_status planted_spike_recover_share(const planted_matrix *rows,
                                                       int64_t first_row, planted_sum sum,
                                                       void *context, const planted_prior *prior,
                                                       const planted_options *options,
                                                       planted_result **result,
                                                       planted_error *error);

/* Writes A v to `out` for each of the `count` contiguous rows v of `in`. A is the covariance of the
 * samples (wishart) or Y itself (wigner). A nonzero return cancels the job. */
typedef int (*planted_operator)(void *context, const float *in, int64_t count, float *out);

/* The same recovery, from products alone. The option "noise" is required. `degrees_of_freedom` is
 * the number of samples, less one if they were centred; the Wigner model takes 0. */
PLANTED_API planted_status planted_spike_recover_operator(
    planted_operator apply, void *context, int64_t length, int64_t degrees_of_freedom,
    const planted_prior *prior, const planted_options *options, planted_result **result,
    planted_error *error);

/* From the schema, by `make docs`.
 * Inputs:
 *   prior                 Draw the spikes from this prior
 *   spike                 Or plant this one, or one from each row
 * Options:
 *   model                 wishart: rows are samples; wigner: one symmetric matrix
 *                         (wishart|wigner; default: wishart)
 *   samples               Rows to draw (default: 200)
 *   noise                 The noise level sigma or nu (default: 1)
 *   amplitude             Each spike's norm (default: a given spike's own, or else 1)
 *   amplitudes            Several spikes' norms, such as 2,1.6,1.3
 *   components            How many spikes to plant (default: one for each of the amplitudes, or
 *                         else 1)
 *   strength              Each sample holds each spike times a standard normal, or times 1
 *                         (varying|steady; default: varying)
 *   noise-law             gaussian, student:DOF, counts:RATE or binary:RATE; each is centred,
 *                         and scaled to the noise level (default: gaussian)
 *   correlation           The noise's correlation between neighbours in a sample, along both
 *                         axes of an image (default: 0)
 *   shape                 The shape of a sample (default: the spike's own)
 *   row-spread            Standard deviation of the log of a row's noise level (default: 0)
 *   column-spread         Standard deviation of the log of a column's noise level (default: 0)
 *   missing-share         The share of cells that are NaN (default: 0)
 *   gap-length            Missing cells come in runs of this length (default: 1)
 *   background-rows       Also draw this many rows of the same noise without the spike
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   model                 wishart or wigner (text)
 *   components            The spikes that were planted (integer)
 *   amplitude             The first spike's norm (number)
 *   amplitudes            Each spike's norm (vector)
 *   noise                 The noise level (number)
 *   shape                 The shape of a sample (vector)
 *   data                  The data (matrix)
 *   truth                 The spike, or the first of several (vector)
 *   truths                The spikes, one in each row (matrix)
 *   background            With background-rows: rows of the noise alone (matrix) */
PLANTED_API planted_options *planted_spike_simulate_options_create(void);

/* Gives the matrices "data" and "truths", and the first spike as the vector "truth". The spikes are
 * the rows of `spike`, or else draws from `prior`: give exactly one of them. A lone spike may be a
 * column. The option "background-rows" adds the matrix "background". */
PLANTED_API planted_status planted_spike_simulate(const planted_prior *prior,
                                                  const planted_matrix *spike,
                                                  const planted_options *options,
                                                  planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
