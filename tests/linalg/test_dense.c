/* Each call of BLAS and LAPACK against plain loops. The shapes are oblong, so that a mix-up of rows
 * and columns shows. */
#include "checks.h"
#include "linalg/dense.h"

enum { ROWS = 5, COLUMNS = 3, DEPTH = 7 };

static double *random_numbers(int64_t count) {
    double *numbers = NEW(&memory, double, count);
    widen(numbers, normals(count), count);
    return numbers;
}

/* Entry (i, j) of a matrix that is rows x columns once it is turned the given way. */
static double entry(const double *matrix, Orientation way, int rows, int columns, int i, int j) {
    return way == AS_IS ? matrix[i * columns + j] : matrix[j * rows + i];
}

static double *positive_definite(void) {
    double *matrix = NEW(&memory, double, ROWS *ROWS);
    add_gram(random_numbers(DEPTH * ROWS), DEPTH, ROWS, matrix);
    return matrix;
}

TEST(products_in_each_orientation) {
    const double *left = random_numbers(ROWS * DEPTH), *right = random_numbers(DEPTH * COLUMNS),
                 *before = random_numbers(ROWS * COLUMNS);
    for (int ways = 0; ways < 4; ways++) {
        const Orientation left_way = ways & 1 ? TRANSPOSED : AS_IS,
                          right_way = ways & 2 ? TRANSPOSED : AS_IS;
        double *out = CLONE(&memory, double, before, ROWS *COLUMNS);
        matrix_product(ROWS, COLUMNS, DEPTH, 2, left, left_way, right, right_way, 3, out);
        for (int at = 0; at < ROWS * COLUMNS; at++) {
            double wanted = 3 * before[at];
            for (int k = 0; k < DEPTH; k++)
                wanted += 2 * entry(left, left_way, ROWS, DEPTH, at / COLUMNS, k) *
                          entry(right, right_way, DEPTH, COLUMNS, k, at % COLUMNS);
            assert_close(out[at], wanted, 1e-12);
        }
    }
}

TEST(a_product_of_no_terms_only_scales) {
    double out[] = {1, 2};
    matrix_product(1, 2, 0, 1, out, AS_IS, out, TRANSPOSED, 3, out);
    assert_true(out[0] == 3 && out[1] == 6);
}

TEST(vectors_and_gram_matrices) {
    const double *matrix = random_numbers(ROWS * COLUMNS), *vector = random_numbers(ROWS);
    double image[ROWS], back[COLUMNS], gram[COLUMNS * COLUMNS] = {1};
    matrix_vector(matrix, ROWS, COLUMNS, AS_IS, vector, image);
    matrix_vector(matrix, ROWS, COLUMNS, TRANSPOSED, image, back);
    add_gram(matrix, ROWS, COLUMNS, gram);
    for (int i = 0; i < ROWS; i++)
        assert_close(image[i], dot(matrix + i * COLUMNS, vector, COLUMNS), 1e-12);
    for (int j = 0; j < COLUMNS; j++) {
        double wanted = 0;
        for (int i = 0; i < ROWS; i++)
            wanted += matrix[i * COLUMNS + j] * image[i];
        assert_close(back[j], wanted, 1e-12);
        assert_close(dot(gram + j * COLUMNS, vector, COLUMNS), wanted + (j ? 0 : vector[0]), 1e-12);
    }
}

TEST(cholesky_solves_and_refuses) {
    const double *matrix = positive_definite(), *sides = random_numbers(2 * ROWS);
    double *factor = CLONE(&memory, double, matrix, ROWS *ROWS),
           *solutions = CLONE(&memory, double, sides, 2 * ROWS);
    assert_true(cholesky(factor, ROWS));
    cholesky_solve(factor, ROWS, solutions, 2);
    for (int at = 0; at < 2 * ROWS; at++)
        assert_close(dot(matrix + at % ROWS * ROWS, solutions + at / ROWS * ROWS, ROWS), sides[at],
                     1e-10);
    assert_false(cholesky((double[]){1, 2, 2, 1}, 2));
    assert_false(cholesky((double[]){1, NAN, NAN, 1}, 2));
}

TEST(eigenpairs_come_largest_first) {
    const double *matrix = positive_definite();
    double *vectors = CLONE(&memory, double, matrix, ROWS *ROWS), values[ROWS];
    assert_ok(symmetric_eigen(vectors, ROWS, values, &error));
    for (int k = 0; k < ROWS; k++) {
        const double *vector = vectors + k * ROWS;
        assert_true(k == 0 || values[k] < values[k - 1]);
        assert_close(dot(vector, vector, ROWS), 1, 1e-12);
        for (int i = 0; i < ROWS; i++)
            assert_close(dot(matrix + i * ROWS, vector, ROWS), values[k] * vector[i], 1e-11);
    }
}

RUN_TESTS(CASE(products_in_each_orientation), CASE(a_product_of_no_terms_only_scales),
          CASE(vectors_and_gram_matrices), CASE(cholesky_solves_and_refuses),
          CASE(eigenpairs_come_largest_first))
