#include "regression/data/response.h"

planted_status groups_create(const Job *job, int32_t *labels, int64_t rows, int64_t bound,
                             Groups *groups) {
    int32_t *numbers = NEW(job->scratch, int32_t, bound),
            *members = NEW(job->scratch, int32_t, rows),
            *starts = NEW(job->scratch, int32_t, smaller(rows, bound) + 2), count = 0;
    TRY(job_memory(job));
    for (int64_t i = 0; i < rows; i++) {
        if (numbers[labels[i]] == 0) numbers[labels[i]] = ++count;
        labels[i] = numbers[labels[i]] - 1;
        starts[labels[i] + 2]++;
    }
    /* A counting sort. Filling a group moves its entry of `starts` on to the next one's start. */
    for (int32_t g = 2; g <= count; g++)
        starts[g] += starts[g - 1];
    for (int32_t i = 0; i < rows; i++)
        members[starts[labels[i] + 1]++] = i;
    *groups = (Groups){labels, count, members, starts};
    return PLANTED_OK;
}

double effective_groups(const Response *response) {
    double sum = 0, squares = 0;
    for (int64_t g = 0; g < group_count(response); g++) {
        double weight = 0;
        for (int64_t k = 0; k < group_size(response, g); k++)
            weight += weight_of(response, group_member(response, g, k));
        sum += weight;
        squares += square(weight);
    }
    return square(sum) / squares;
}

double error_freedom(const Response *response, double parameters) {
    return fmax(1, fmin((double)response->rows - parameters, (double)group_count(response) - 1));
}

double response_mean(const Response *response) {
    const int64_t n = response->rows;
    return response->weights
               ? dot(response->weights, response->y, n) / (double)n / mean_of(response->weights, n)
               : mean_of(response->y, n);
}

static const double *gather(Arena *arena, const double *values, const int64_t *rows,
                            int64_t count) {
    double *taken = values ? NEW(arena, double, count) : NULL;
    for (int64_t i = 0; taken && i < count; i++)
        taken[i] = values[rows[i]];
    return taken;
}

planted_status response_take(const Job *job, const Response *from, const int64_t *rows,
                             int64_t count, Response *taken) {
    Arena *arena = job->scratch;
    *taken = *from;
    if (!rows) return PLANTED_OK;
    *taken = (Response){gather(arena, from->y, rows, count), count, from->family,
                        gather(arena, from->weights, rows, count),
                        .offsets = gather(arena, from->offsets, rows, count)};
    if (!from->groups.of_row) return job_memory(job);
    int32_t *labels = NEW(arena, int32_t, count);
    TRY(job_memory(job));
    for (int64_t i = 0; i < count; i++)
        labels[i] = from->groups.of_row[rows[i]];
    return groups_create(job, labels, count, from->groups.count, &taken->groups);
}

/* -1 if there is none. */
static int64_t first_refused_row(const Design *design, Family family, bool is_weighted) {
    for (int64_t i = 0; i < design->rows; i++)
        if (!family_accepts(family, design->y[i], is_weighted)) return i;
    return -1;
}

planted_status choose_family(const Job *job, const Design *design, FamilyChoice choice,
                             Family *family) {
    if (choice == FAMILY_AUTO) {
        *family = first_refused_row(design, FAMILY_BINOMIAL, false) < 0 ? FAMILY_BINOMIAL
                                                                        : FAMILY_GAUSSIAN;
        return PLANTED_OK;
    }
    *family = (Family)choice;
    const int64_t refused = first_refused_row(design, *family, design->weights);
    if (refused < 0) return PLANTED_OK;
    return BAD_DATA(job->error, OPTION("family %s") " needs %s, but %s of '%s' holds %g",
                    family_name(*family), family_traits(*family).support,
                    table_row_name(design->table, design->table_rows[refused]).text,
                    design->target->name, design->y[refused]);
}
