/* Online spherical SGD for y = link(x . theta). */
#ifndef PLANTED_SGD_H
#define PLANTED_SGD_H

#include "planted/index.h"

PLANTED_BEGIN_DECLARATIONS

/* From the schema, by `make docs`.
 * Inputs:
 *   data                  Your own rows to draw the inputs from, in place of a law and a
 *                         dimension (by planted_options_set_input)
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
 *   trials                Independent runs, each with a fresh direction (default: 16)
 *   first-trial           The number of the first run, to repeat or extend a set (default: 1)
 *   steps                 Steps in a run, each on a fresh batch (default: 100000)
 *   stop                  End a run soon after its overlap reaches 0.5, or 0.99
 *                         (never|weak|strong; default: never)
 *   recovery              Whether a negative overlap counts as recovery; auto counts it for an
 *                         even link (auto|signed|unsigned; default: auto)
 *   clip                  The longest tangent step of one sample (default: no limit)
 *   start-overlap         The overlap at the start (default: uniform on the half-sphere)
 *   direction             Where the true direction lies (random|axis; default: random)
 *   engine                full simulates every coordinate; reduced only the overlap, exactly,
 *                         for a spherically symmetric law; auto takes reduced where it can
 *                         (auto|full|reduced; default: auto)
 *   track-sparsity        Report each run's largest squared 4-norm of theta (true|false;
 *                         default: false)
 *   records               Evenly spaced times at which to record the overlaps
 *   predict               Give the drift's predictions, and warn where it foresees a failure
 *                         (true|false; default: true)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   engine                full or reduced (text)
 *   dim                   The dimension (integer)
 *   information_exponent  The first degree that the student and the teacher share (integer)
 *   critical_step         For the square loss: the step above which runs wander (number)
 *   step_rule             What chose the steps: paper, drift or given (text)
 *   step                  The step up to weak recovery (number)
 *   later_step            The step after it (number)
 *   recovery              signed, or unsigned if overlaps count by their size (text)
 *   recovered             The share of trials that end at an overlap of 0.99 or more (number)
 *   final_overlap         Each trial's last overlap (vector)
 *   hitting_time          Each trial's first step at overlap 0.5; NaN if there is none (vector)
 *   strong_hitting_time   The same for 0.99 (vector)
 *   median_final_overlap  The median over the trials (number)
 *   median_counted_overlap The same, of the overlaps' sizes if recovery is unsigned (number)
 *   median_hitting_time   The median over the trials; NaN unless most get there (number)
 *   median_strong_hitting_time The same for 0.99 (number)
 *   final_sparsity        On the full engine: each trial's last squared 4-norm of theta (vector)
 *   largest_sparsity      With track-sparsity: each trial's largest (vector)
 *   median_largest_sparsity The median of that over the trials (number)
 *   trajectory_steps      With records: the steps at which overlaps were recorded (vector)
 *   trajectory            With records: a row for each of them, and a column for each trial
 *                         (matrix)
 *   median_trajectory     With records: the median of each row (vector)
 *   predicted_start       Where the drift applies, as are the rest: start-overlap, or else a
 *                         typical good start (number)
 *   predicted_hitting_time The drift's steps from there to overlap 0.5 (number)
 *   predicted_strong_hitting_time The same to 0.99 (number)
 *   plateau               Without a schedule: the overlap at which such a run settles (number)
 *   predicted_trajectory  With records and start-overlap: the drift's overlaps (vector) */
PLANTED_API planted_options *planted_sgd_options_create(void);

/* Runs independent trials on samples drawn on the fly. Gives "final_overlap" and "hitting_time",
 * with one entry a trial. A trial's path depends on the seed and its own number alone. */
PLANTED_API planted_status planted_sgd_run(const planted_options *options, planted_result **result,
                                           planted_error *error);

/* Learns theta for a known link from the caller's samples, batch by batch, in constant memory.
 * How the samples are cut into batches does not change the result. */
typedef struct planted_stream planted_stream;

/* From the schema, by `make docs`.
 * Options:
 *   link                  The link (required): linear, relu, abs, sign, square, tanh, sigmoid,
 *                         erf, sin, cos, softplus, hermiteJ, hermite:c0,c1,..., gegenbauerJ, or
 *                         an expression in t such as t^3-3*t
 *   step                  A constant step (default: an eighth of the critical step, falling as
 *                         1/t)
 *   seed                  Seed of the random numbers (default: 0)
 * Keys:
 *   direction             The unit direction of the best start (vector)
 *   loss                  Its recent mean squared error (number)
 *   samples               The samples seen (integer)
 *   state                 All that is needed to go on later (vector) */
PLANTED_API planted_options *planted_stream_options_create(void);
PLANTED_API planted_status planted_stream_create(int64_t dim, const planted_options *options,
                                                 planted_stream **stream, planted_error *error);

/* `labels` is a row or a column, with an entry for each row of `inputs`. A refused batch leaves
 * the stream as it was. */
PLANTED_API planted_status planted_stream_feed(planted_stream *stream, const planted_matrix *inputs,
                                               const planted_matrix *labels, planted_error *error);

/* Gives the best "direction" so far, its recent mean squared "loss", and the vector "state". */
PLANTED_API planted_status planted_stream_result(const planted_stream *stream,
                                                 planted_result **result, planted_error *error);
/* Carries on from the "state" of a stream with the same dimension and options. */
PLANTED_API planted_status planted_stream_restore(planted_stream *stream,
                                                  const planted_matrix *state,
                                                  planted_error *error);

/* The best direction so far, as a model. `names` has an entry for each input, and then the
 * target's. */
PLANTED_API planted_status planted_stream_model(const planted_stream *stream,
                                                const char *const *names, planted_model **model,
                                                planted_error *error);

PLANTED_API void planted_stream_free(planted_stream *stream);

PLANTED_END_DECLARATIONS

#endif
