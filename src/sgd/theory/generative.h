/* What any efficient method can learn from the labels, on Gaussian inputs (Damian, Pillaud-Vivien,
 * Lee and Bruna; Mondelli and Montanari). With z the index, L_k = E (E[h_k(z) | y])^2. */
#ifndef PLANTED_SGD_THEORY_GENERATIVE_H
#define PLANTED_SGD_THEORY_GENERATIVE_H

#include "base/job.h"
#include "link/link.h"

/* Reports the energies L_k, the first degree that has one, its transform and its threshold. */
planted_status report_generative_exponent(const Job *job, const Link *link, double label_noise);

#endif
