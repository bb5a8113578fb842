/* The keys of prediction.def, which the landscape and the plan share. */
#ifndef PLANTED_SGD_THEORY_PREDICTION_H
#define PLANTED_SGD_THEORY_PREDICTION_H

#include "sgd/theory/course.h"

void report_profile(const Job *job, const Rule *rule, const Law *law);

/* Chooses the request's steps, and reports its course. */
planted_status report_prediction(const Job *job, CourseRequest *request, Course *course);

#endif
