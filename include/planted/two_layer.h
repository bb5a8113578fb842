/* Online SGD for a two-layer student of a teacher with several indices, on Gaussian inputs. */
#ifndef PLANTED_TWO_LAYER_H
#define PLANTED_TWO_LAYER_H

#include "planted/options.h"
#include "planted/result.h"

PLANTED_BEGIN_DECLARATIONS

/* From the schema, by `make docs`.
 * Options:
 *   teacher               The label as an expression in the indices z1 to z8, such as z1+z1*z2
 *                         (required)
 *   activation            The student's activation: linear, relu, abs, sign, square, tanh,
 *                         sigmoid, erf, sin, cos, softplus, hermiteJ, hermite:c0,c1,...,
 *                         gegenbauerJ, or an expression in t such as t^3-3*t (default:
 *                         erf(t/sqrt(2)))
 *   units                 The student's hidden units (default: one for each index)
 *   dim                   The dimension (required)
 *   label-noise           Standard deviation of Gaussian noise on the labels (default: 0)
 *   output-weights        The second layer; a short list, such as 1,-1, is repeated (default: 1)
 *   step                  The first layer's step size (default: 0.5/dim, or less if that is
 *                         unstable)
 *   output-step           The second layer's step size (default: 0)
 *   steps                 Steps in a run, each on a fresh sample (default: 300 times the
 *                         dimension)
 *   start-overlap         The units' overlaps with the teacher's directions at the start: the
 *                         diagonal, or all of them unit by unit (default: random, of size
 *                         start-norm/sqrt(dim))
 *   start-norm            Each unit's length at the start, outside the teacher's directions
 *                         (default: 0.5)
 *   goal                  The risk that counts as learnt, as a share of the teacher's mean
 *                         square (default: 0.01)
 *   records               Evenly spaced times at which to record the risk (default: 101)
 *   seed                  Seed of the random numbers (default: 0)
 *   trials                Independent runs (default: 16)
 *   first-trial           The number of the first run, to repeat or extend a set (default: 1)
 *   engine                full simulates every coordinate; reduced, which auto takes, only the
 *                         overlaps, exactly (auto|full|reduced; default: auto)
 *   predict               Solve the limiting ODE as well (true|false; default: true)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   dim                   The dimension (integer)
 *   indices               The teacher's indices (integer)
 *   units                 The student's hidden units (integer)
 *   step                  The first layer's step size (number)
 *   steps                 The steps in a run (integer)
 *   goal_risk             The risk that counts as learnt (number)
 *   trajectory_steps      The steps at which runs are recorded (vector)
 *   predicted_risk        The ODE's risk E (f - y)^2 at those steps, without label noise; from
 *                         the first trial's start (vector)
 *   predicted_cosines     A row for each of those steps: the largest cosine of a unit with each
 *                         index's direction (matrix)
 *   predicted_final_risk  The last of the ODE's risks (number)
 *   predicted_hitting_time The step at which it reaches the goal; NaN if it does not (number)
 *   prediction_error      The largest relative change in the ODE's risk under another quadrature
 *                         rule (number)
 *   engine                full or reduced (text)
 *   final_risk            Each trial's last risk (vector)
 *   hitting_time          Each trial's step at the goal, interpolated between records; NaN if
 *                         there is none (vector)
 *   median_final_risk     The median over the trials (number)
 *   median_hitting_time   The median over the trials; NaN unless most get there (number)
 *   trajectory            The risks: a row for each record, and a column for each trial (matrix)
 *   median_trajectory     The median of each row (vector)
 *   median_cosines        A row for each record: the median largest cosine of a unit with each
 *                         index's direction (matrix)
 *   final_overlaps        A row for each trial: its last overlaps W W*', unit by unit (matrix)
 *   final_gram            A row for each trial: its last W W' (matrix)
 *   final_output_weights  A row for each trial: its last second layer (matrix) */
PLANTED_API planted_options *planted_two_layer_options_create(void);

/* Runs independent trials. Gives their risks over time in "trajectory", and that of the limiting
 * ODE in "predicted_risk". A trial's path depends on the seed and its own number alone. */
PLANTED_API planted_status planted_two_layer_run(const planted_options *options,
                                                 planted_result **result, planted_error *error);

/* From the schema, by `make docs`.
 * Options:
 *   teacher               The label as an expression in the indices z1 to z8, such as z1+z1*z2
 *                         (required)
 *   activation            The student's activation: linear, relu, abs, sign, square, tanh,
 *                         sigmoid, erf, sin, cos, softplus, hermiteJ, hermite:c0,c1,...,
 *                         gegenbauerJ, or an expression in t such as t^3-3*t (default:
 *                         erf(t/sqrt(2)))
 *   units                 The student's hidden units (default: one for each index)
 *   dim                   The dimension (required)
 *   label-noise           Standard deviation of Gaussian noise on the labels (default: 0)
 *   output-weights        The second layer; a short list, such as 1,-1, is repeated (default: 1)
 *   step                  The first layer's step size (default: 0.5/dim, or less if that is
 *                         unstable)
 *   output-step           The second layer's step size (default: 0)
 *   steps                 Steps in a run, each on a fresh sample (default: 300 times the
 *                         dimension)
 *   start-overlap         The units' overlaps with the teacher's directions at the start: the
 *                         diagonal, or all of them unit by unit (default: random, of size
 *                         start-norm/sqrt(dim))
 *   start-norm            Each unit's length at the start, outside the teacher's directions
 *                         (default: 0.5)
 *   goal                  The risk that counts as learnt, as a share of the teacher's mean
 *                         square (default: 0.01)
 *   records               Evenly spaced times at which to record the risk (default: 101)
 *   seed                  Seed of the random numbers (default: 0)
 *   threads               Threads to use (default: all); results do not depend on it
 * Keys:
 *   dim                   The dimension (integer)
 *   indices               The teacher's indices (integer)
 *   units                 The student's hidden units (integer)
 *   step                  The first layer's step size (number)
 *   steps                 The steps in a run (integer)
 *   goal_risk             The risk that counts as learnt (number)
 *   trajectory_steps      The steps at which runs are recorded (vector)
 *   predicted_risk        The ODE's risk E (f - y)^2 at those steps, without label noise; from
 *                         the first trial's start (vector)
 *   predicted_cosines     A row for each of those steps: the largest cosine of a unit with each
 *                         index's direction (matrix)
 *   predicted_final_risk  The last of the ODE's risks (number)
 *   predicted_hitting_time The step at which it reaches the goal; NaN if it does not (number)
 *   prediction_error      The largest relative change in the ODE's risk under another quadrature
 *                         rule (number) */
PLANTED_API planted_options *planted_two_layer_plan_options_create(void);

/* Solves the ODE alone, in a time that does not depend on the dimension. */
PLANTED_API planted_status planted_two_layer_plan(const planted_options *options,
                                                  planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
