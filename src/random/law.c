#include "random/law.h"

#include "base/numbers.h"
#include "base/text.h"

planted_status law_parse(const char *text, int64_t dim, Law *law, planted_error *error) {
    static const Draw draws[] = {
        [LAW_CUBE] = DRAW_UNIFORM, [LAW_RADEMACHER] = DRAW_SIGN, [LAW_LAPLACE] = DRAW_LAPLACE};
    static const char student[] = "student:";
    int kind = text_choice("gaussian|sphere|ball|student|cube|rademacher|laplace", text);
    double freedom = 0;
    if (strncmp(text, student, strlen(student)) == 0) {
        const char *end = NULL;
        kind = LAW_STUDENT;
        freedom = text_number(text + strlen(student), &end);
        if (*end) freedom = 0;
    }
    if (kind < 0) return BAD_CALL(error, OPTION("inputs") " takes " LAW_NAMES ", not '%s'", text);
    if (kind == LAW_STUDENT && !(freedom > 2 && isfinite(freedom)))
        return BAD_CALL(error,
                        "Student's law needs more than 2 degrees of freedom to have a variance, as "
                        "in student:5; got '%s'",
                        text);
    *law = (Law){.kind = (LawKind)kind,
                 .dim = dim,
                 .freedom = freedom,
                 .draw = draws[kind],
                 .on_sphere = kind == LAW_SPHERE || kind == LAW_BALL,
                 .has_radius = kind == LAW_BALL || kind == LAW_STUDENT};
    return PLANTED_OK;
}

double law_radius(const Law *law, Rng *radii) {
    double dim = (double)law->dim;
    if (law->kind == LAW_BALL) return sqrt((dim + 2) / dim) * pow(rng_uniform(radii), 1 / dim);
    if (law->kind == LAW_STUDENT)
        return sqrt((law->freedom - 2) / rng_chi_squared(radii, law->freedom));
    return 1;
}

void law_sample(const Law *law, LaneRngs *entries, Rng *radii, float *sample) {
    const Kernels *kernel = kernels();
    kernel->draw(entries, law->draw, sample, law->dim);
    double factor = law_radius(law, radii);
    if (law->on_sphere) factor *= sqrt((double)law->dim / kernel->dot(sample, sample, law->dim));
    if (factor != 1) kernel->mix(sample, (float)factor, sample, 0, sample, law->dim);
}
