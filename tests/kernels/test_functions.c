/* Each vector function against libm, and its slope against finite differences. */
#include "checks.h"

static double plain(FunctionKind kind, double x) {
    switch (kind) {
    case FUNCTION_RELU: return fmax(x, 0);
    case FUNCTION_LEAKY_RELU: return x > 0 ? x : 3 * x;
    case FUNCTION_ELU: return x > 0 ? x : 3 * expm1(x);
    case FUNCTION_SIGMOID: return 1 / (1 + exp(-x));
    case FUNCTION_TANH: return tanh(x);
    case FUNCTION_SOFTPLUS: return log1p(exp(x));
    case FUNCTION_GELU: return x * erfc(-x / sqrt(2)) / 2;
    case FUNCTION_GELU_TANH: return x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
    case FUNCTION_SILU: return x / (1 + exp(-x));
    case FUNCTION_ERF: return erf(x);
    case FUNCTION_EXP: return exp(x);
    case FUNCTION_LOG: return log(x);
    case FUNCTION_SQRT: return sqrt(x);
    case FUNCTION_SIN: return sin(x);
    case FUNCTION_COS: return cos(x);
    case FUNCTION_ABS: return fabs(x);
    case FUNCTION_POWER: return pow(x, 3);
    case FUNCTION_CLIP: return clamp(x, 3, 5);
    case FUNCTION_ABOVE: return x > 3;
    case FUNCTION_SIGN: return x > 0 ? 1 : -1;
    case FUNCTION_HERMITE: return (x * x * x - 3 * x) / sqrt(6);
    default: return x;
    }
}

TEST(values_and_slopes) {
    enum { COUNT = 77 };
    FOR_EACH_KERNEL
    for (FunctionKind kind = 0; kind < FUNCTION_COUNT; kind++) {
        const bool positive = kind == FUNCTION_LOG || kind == FUNCTION_SQRT;
        const float *cotangent = normals(COUNT);
        float x[COUNT], y[COUNT], gradient[COUNT];
        for (int i = 0; i < COUNT; i++) {
            x[i] = 0.21f * (float)i + (positive ? 0.05f : -8);
            gradient[i] = 1;
        }
        kernel->activate((Function){kind, 3, 5}, x, y, COUNT);
        kernel->activate_back((Function){kind, 3, 5}, x, y, cotangent, gradient, COUNT);
        for (int i = 0; i < COUNT; i++) {
            double value = plain(kind, x[i]),
                   slope = (plain(kind, x[i] + 1e-6) - plain(kind, x[i] - 1e-6)) / 2e-6;
            assert_close(y[i], value, 2e-6 * (1 + fabs(value)));
            assert_close(gradient[i], 1 + cotangent[i] * slope, 2e-5 * (1 + fabs(slope)));
        }
    }
}

/* From the explicit sum for He_k, with one row's index moved. */
static double plain_energy(const float *index, const float *y, int rows, int row, double move) {
    double energy = 0;
    for (int k = 1; k <= HERMITE_DEGREE; k++) {
        double sum = 0;
        for (int64_t i = 0; i < rows; i++) {
            const double t =
                clamp(index[i * HERMITE_WAYS] + (i == row) * move, -HERMITE_LIMIT, HERMITE_LIMIT);
            for (int m = 0; 2 * m <= k; m++)
                sum +=
                    y[i] * pow(-0.5, m) * pow(t, k - 2 * m) / tgamma(m + 1) / tgamma(k - 2 * m + 1);
        }
        energy += tgamma(k + 1) * square(sum) / 2;
    }
    return energy;
}

TEST(hermite_energies_and_their_slopes) {
    enum { ROWS = 19, COUNT = ROWS * HERMITE_WAYS };
    const float *index = normals(COUNT), *y = normals(ROWS);
    FOR_EACH_KERNEL
    {
        float slopes[COUNT], energies[HERMITE_WAYS];
        kernel->hermite_energy(COPY(slopes, index, COUNT), y, ROWS, energies);
        for (int way = 0; way < HERMITE_WAYS; way++) {
            assert_close(energies[way], plain_energy(index + way, y, ROWS, 0, 0), 1e-3);
            for (int i = 0; i < ROWS; i++)
                assert_close(slopes[i * HERMITE_WAYS + way],
                             (plain_energy(index + way, y, ROWS, i, 1e-6) -
                              plain_energy(index + way, y, ROWS, i, -1e-6)) /
                                 2e-6,
                             1e-3);
        }
    }
}

RUN_TESTS(CASE(values_and_slopes), CASE(hermite_energies_and_their_slopes))
