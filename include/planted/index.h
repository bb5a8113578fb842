/* Single-index regression: y = link(x . theta) + noise, on a table. */
#ifndef PLANTED_INDEX_H
#define PLANTED_INDEX_H

#include "planted/options.h"
#include "planted/prior.h"
#include "planted/result.h"
#include "planted/table.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_model planted_model;

/* From the schema, by `make docs`.
 * Inputs:
 *   table                 The target and the columns that may explain it
 * Options:
 *   target                The column to explain (required)
 *   columns               The columns to use, separated by commas (default: all others)
 *   ignore                Columns to leave out
 *   factors               Columns whose numbers are codes for levels; the lowest is the baseline
 *   linear                Columns that act outside the index, such as treatments and confounders
 *   weights               A column of weights: precisions, sampling weights, or the trials
 *                         behind a share
 *   offset                A column that is added to the predictor, such as the logarithm of an
 *                         exposure
 *   groups                A column that names each row's cluster, for the errors and the folds
 *   indices               The directions to fit, up to 8; auto adds one while held-out rows gain
 *                         by it (K|auto; default: 1)
 *   input-transform       auto tries logarithms of skewed columns, and an additive term for each
 *                         curved one (none|auto; default: none)
 *   structure             smooth expects neighbouring columns to have like weights, and learns
 *                         how like (none|smooth; default: none)
 *   shape                 The image that the index's columns form, such as 28x28 (default: the
 *                         prior's, or a row)
 *   monotone              Let the link only rise, or only fall (true|false; default: false)
 *   shrinkage             A ridge, a stepwise choice of columns, or neither, which alone gives
 *                         standard errors; auto shrinks where that predicts better
 *                         (auto|none|ridge|selection; default: auto)
 *   link                  A known link (default: a fitted spline): linear, relu, abs, sign,
 *                         square, tanh, sigmoid, erf, sin, cos, softplus, hermiteJ,
 *                         hermite:c0,c1,..., gegenbauerJ, or an expression in t such as t^3-3*t
 *   method                auto fits direction and link together; sgd is spherical SGD on the
 *                         link exactly as given (auto|sir|save|phd|sgd; default: auto)
 *   family                The likelihood; auto is binomial for a 0/1 target, and gaussian
 *                         otherwise (auto|gaussian|binomial|poisson|gamma; default: auto)
 *   missing               Further marks or codes that mean a missing value, as in -999,n.d.
 *   screen                Leave out rows with a missing code such as -999, or except under sgd a
 *                         typing error (true|false; default: true)
 *   step                  The first step of sgd (default: an eighth of the critical step)
 *   with-covariance       Also find the covariance of the direction and the linear effects
 *                         (true|false; default: false)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   target                The column to explain (text)
 *   rows                  The rows that were fitted (integer)
 *   rows_dropped          The rows with a missing value (integer)
 *   missing_columns       The columns that have missing values (texts)
 *   missing_counts        How many each has (vector)
 *   set_aside             The columns that were not used (texts)
 *   set_aside_reasons     Why each was not (texts)
 *   finding               The result in one sentence (text)
 *   method                The method (text)
 *   family                The likelihood (text)
 *   success               The level of a text target that counts as 1 (text)
 *   link                  spline, or the link that was given (text)
 *   columns               The index's columns; a factor gives one for each level but its first
 *                         (texts)
 *   direction             The unit direction, in the columns' own units (vector)
 *   r2                    The share of the target's variance that the fit explains (number)
 *   residual_sd           The standard deviation of the residuals (number)
 *   index                 Each fitted row's index (vector)
 *   fitted                Each fitted row's mean (vector)
 *   residuals             The target less that mean (vector)
 *   adjusted_target       The target, moved to the mean of the linear terms and the offset; 0
 *                         and 1 stay (vector)
 *   curve                 Rows of the index, the link's mean there, and the two sides of its
 *                         band (matrix)
 *   calibration           For 0/1 and counts: rows of each tenth's mean prediction and mean
 *                         target, and the two ends of the latter's 95% interval; with auto, on
 *                         held-out rows (matrix)
 *   direction_per_sd      Unless sgd: the unit direction for standardised columns (vector)
 *   r2_linear             Unless sgd: the linear model's r2 (number)
 *   link_freedom          Unless sgd: the link's degrees of freedom, which are 2 for a line
 *                         (number)
 *   dispersion            Unless sgd, and for counts and gamma: Pearson's estimate of it
 *                         (number)
 *   shrinkage             Unless sgd: none, ridge or selection (text)
 *   stray_cells           Unless sgd: the cells that look like typing errors (texts)
 *   marginal_effect       Unless sgd: each column's average marginal effect, in the target's
 *                         units for a change of 1 (vector)
 *   marginal_step         A typical change in each: its standard deviation, or the gap between
 *                         its two values (vector)
 *   verdict               With auto: found, linear_is_enough, needs_more_indices or no_signal
 *                         (text)
 *   p_value               With auto: the chance of such a fit if the columns say nothing of the
 *                         target (number)
 *   linearity_p_value     With auto: against a straight link (number)
 *   second_index_p_value  With auto: against one index being enough (number)
 *   r2_held_out           With auto: r2 on rows that the fit did not see (number)
 *   r2_linear_held_out    The same for the generalised linear model (number)
 *   deviance_held_out     With auto: the mean deviance there; for 0/1, twice the log-loss
 *                         (number)
 *   deviance_linear_held_out The same for the generalised linear model (number)
 *   groups                With auto: the groups of rows that count as independent, if there are
 *                         any (integer)
 *   serial_correlation    With auto: that of neighbouring residuals, if it is clear (number)
 *   marginal_std_error    With auto: the marginal effects' standard errors, or the single number
 *                         NaN if withheld (vector)
 *   marginal_lower        The lower ends of their 95% intervals; NaN where the rows say too
 *                         little (vector)
 *   marginal_upper        The upper ends (vector)
 *   marginal_withheld     Why they have no standard errors (text)
 *   std_error             With auto: the direction's standard errors, or the single number NaN
 *                         if they are withheld (vector)
 *   lower                 The lower ends of its 95% intervals (vector)
 *   upper                 The upper ends (vector)
 *   std_error_per_sd      The same for direction_per_sd (vector)
 *   lower_per_sd          The lower ends of its 95% intervals (vector)
 *   upper_per_sd          The upper ends (vector)
 *   std_error_withheld    Why the direction has no standard errors (text)
 *   error_freedom         With auto: the degrees of freedom of the intervals' t law (number)
 *   covariance            With with-covariance, for one index: that of the linear effects and
 *                         then the direction; it holds only for those that have standard errors
 *                         (matrix)
 *   indices               Unless sgd: the directions that were fitted (integer)
 *   directions            One in each row, from the largest share on; direction is the first
 *                         (matrix)
 *   directions_per_sd     The same for standardised columns (matrix)
 *   trials                With indices or input-transform: the models that were tried, in order
 *                         (texts)
 *   chosen_trial          The one that was kept, counted from 0 (integer)
 *   trial_r2_held_out     Each one's r2 on held-out rows (vector)
 *   trial_deviance_held_out Each one's mean deviance there (vector)
 *   identified            If a sum was kept: what the rows determine, which is the directions,
 *                         their span or only the predictions (text)
 *   terms                 Its curves: of each index, or of mixtures of them; and then of single
 *                         columns (texts)
 *   term_share            Each one's share of their variances (vector)
 *   term_freedom          Each one's degrees of freedom, which are 1 for a line (vector)
 *   term_gain             The held-out r2 of one ridge term with any additive ones, and then
 *                         each further one's gain (vector)
 *   term_directions       The unit direction of each term that is not of a single column
 *                         (matrix)
 *   term_curves           Two rows for each term: its input, and its part of the predictor
 *                         (matrix)
 *   term_points           The same for up to 1500 rows, with their working residuals added
 *                         (matrix)
 *   logarithm_columns     The columns that enter its indices as shift * log(1 + (x - edge) /
 *                         shift) (texts)
 *   logarithm_edge        Each one's edge (vector)
 *   logarithm_shift       Each one's shift (vector)
 *   logarithm_curves      Two rows for each: the column, and its logarithm (matrix)
 *   shape                 If the index's columns are an image or a spectrum: its extents
 *                         (vector)
 *   fields                Each direction over all of its cells, with 0 where a column was set
 *                         aside (matrix)
 *   prior_log_odds        With a prior or a structure: the logarithm of its evidence over that
 *                         of a plain ridge (number)
 *   coefficient           If the link is a line: each column's slope, as lm or glm gives it
 *                         (vector)
 *   coefficient_std_error Their standard errors, or the single number NaN (vector)
 *   intercept             If the link is a line: its intercept (number)
 *   intercept_std_error   Its standard error (number)
 *   linear_columns        With linear: the terms outside the index (texts)
 *   linear_measure        difference, odds ratio, rate ratio or mean ratio (text)
 *   linear_effect         Each one's coefficient: that difference, or the ratio's logarithm
 *                         (vector)
 *   linear_std_error      Their standard errors, or the single number NaN if withheld (vector)
 *   linear_lower          The lower ends of their 95% intervals; NaN where the rows say too
 *                         little (vector)
 *   linear_upper          The upper ends (vector)
 *   linear_p_value        Against each being zero (vector)
 *   linear_ratio          If the measure is a ratio: the exponential of each effect (vector)
 *   linear_ratio_lower    The lower ends of their 95% intervals (vector)
 *   linear_ratio_upper    The upper ends (vector)
 *   linear_marginal_effect Each one's average marginal effect, such as a risk difference
 *                         (vector)
 *   linear_marginal_std_error Their standard errors, or the single number NaN (vector)
 *   linear_marginal_lower The lower ends of their 95% intervals (vector)
 *   linear_marginal_upper The upper ends (vector)
 *   linear_marginal_step  A typical change in each (vector)
 *   linear_withheld       Why they have no standard errors (text)
 *   step                  With sgd: the first step (number)
 *   data_passes           With sgd: the passes over the rows (integer) */
PLANTED_API planted_options *planted_index_options_create(void);

/* Explains the column named by the option "target" with the others. Gives the unit vector
 * "direction", in the order of the texts "columns", and the report. `model` may be NULL. */
PLANTED_API planted_status planted_index_fit(const planted_table *table,
                                             const planted_options *options, planted_model **model,
                                             planted_result **result, planted_error *error);

/* The same, for a direction that should look like the prior's signals. They have an entry for each
 * column of the index, in the table's order. `prior` may be NULL. */
PLANTED_API planted_status planted_index_fit_with_prior(
    const planted_table *table, const planted_prior *prior, const planted_options *options,
    planted_model **model, planted_result **result, planted_error *error);

/* From the schema, by `make docs`.
 * Inputs:
 *   model                 A fitted model
 *   table                 The rows to predict
 * Options:
 *   level                 The share of new responses that the intervals should hold (default:
 *                         0.95)
 *   average-unseen        Give a level that the model has not seen the average effect, and its
 *                         row no interval (true|false; default: false)
 *   missing               Further marks or codes that mean a missing value, as in -999,n.d.
 * Keys:
 *   target                The column that the model explains (text)
 *   rows                  The table's rows (integer)
 *   prediction            Each row's mean; NaN where a value is missing or a level unknown
 *                         (vector)
 *   lower                 The lower end of each row's interval (vector)
 *   upper                 The upper end (vector)
 *   index                 Each row's index (vector)
 *   extrapolated          1 for a row beyond the fitted ranges, and otherwise 0 (vector) */
PLANTED_API planted_options *planted_predict_options_create(void);

/* Finds the model's columns by name. Gives the vectors "prediction", "lower" and "upper", with an
 * entry for each row; a row with a missing value or an unknown level gets NaN. */
PLANTED_API planted_status planted_predict(const planted_model *model, const planted_table *table,
                                           const planted_options *options, planted_result **result,
                                           planted_error *error);

/* As versioned JSON. An existing file is replaced only once the new one is whole. */
PLANTED_API planted_status planted_model_save(const planted_model *model, const char *path,
                                              planted_error *error);
PLANTED_API planted_status planted_model_load(const char *path, planted_model **model,
                                              planted_error *error);

/* The same JSON in the caller's memory, with no zero byte at its end. Call the first with `buffer`
 * NULL to learn the `size` in bytes, and again with that `capacity`. Too small a capacity is a bad
 * call, which still gives the size. The second does not use the bytes after it returns. */
PLANTED_API planted_status planted_model_to_bytes(const planted_model *model, void *buffer,
                                                  int64_t capacity, int64_t *size,
                                                  planted_error *error);
PLANTED_API planted_status planted_model_from_bytes(const void *data, int64_t size,
                                                    planted_model **model, planted_error *error);

PLANTED_API void planted_model_free(planted_model *model);

/* From the schema, by `make docs`.
 * Options:
 *   link                  The link (required): linear, relu, abs, sign, square, tanh, sigmoid,
 *                         erf, sin, cos, softplus, hermiteJ, hermite:c0,c1,..., gegenbauerJ, or
 *                         an expression in t such as t^3-3*t
 *   inputs                The law of the inputs: gaussian, sphere, ball, student:DOF, cube,
 *                         rademacher or laplace (default: gaussian)
 *   spike-strength        Add this much to the inputs' variance along one direction (default: 0)
 *   spike-overlap         The overlap of that direction with the true one (default: 1)
 *   correlation           The correlation of neighbouring coordinates, in an autoregression of
 *                         order 1 (default: 0)
 *   dim                   The number of input columns (required)
 *   samples               Rows to draw (default: 2000)
 *   label-noise           Standard deviation of Gaussian noise on the labels (default: 0)
 *   direction             Where the true direction lies (random|axis; default: random)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   model                 index (text)
 *   truth                 The direction (vector)
 *   data                  The inputs, and the label in the last column (matrix) */
PLANTED_API planted_options *planted_index_simulate_options_create(void);

/* Gives the matrix "data", whose last column holds the labels, and the vector "truth". */
PLANTED_API planted_status planted_index_simulate(const planted_options *options,
                                                  planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
