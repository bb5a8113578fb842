/* Tail probabilities and quantiles. */
#ifndef PLANTED_SPECIAL_TAILS_H
#define PLANTED_SPECIAL_TAILS_H

double normal_tail(double z);

/* P(X > x) for X chi-squared. */
double chi_squared_tail(double x, double freedom);

/* The upper tail of the Tracy-Widom law for real matrices, to about 2e-4. */
double tracy_widom_tail(double x);

/* I_x(a, b), the regularised incomplete beta function. */
double incomplete_beta(double x, double a, double b);

/* The chance that Student's t lies further from zero than this. */
double student_tails(double t, double freedom);

/* The value that Student's t exceeds with chance `tail`, which is below one half. */
double student_quantile(double tail, double freedom);

#endif
