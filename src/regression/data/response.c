#include "regression/data/response.h"

/* -1 if there is none. */
static int64_t first_refused_row(const Design *design, Family family) {
    for (int64_t i = 0; i < design->rows; i++)
        if (!family_accepts(family, design->y[i])) return i;
    return -1;
}

planted_status choose_family(const Job *job, const Design *design, FamilyChoice choice,
                             Family *family) {
    if (choice == FAMILY_AUTO) {
        *family =
            first_refused_row(design, FAMILY_BINOMIAL) < 0 ? FAMILY_BINOMIAL : FAMILY_GAUSSIAN;
        return PLANTED_OK;
    }
    *family = (Family)choice;
    const int64_t refused = first_refused_row(design, *family);
    if (refused < 0) return PLANTED_OK;
    return BAD_DATA(job->error, OPTION("family %s") " needs %s, but %s of '%s' holds %g",
                    family_name(*family), family_traits(*family).support,
                    table_row_name(design->table, design->table_rows[refused]).text,
                    design->target->name, design->y[refused]);
}
