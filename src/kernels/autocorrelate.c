/* A row's products with its shifted copies. Most shifted loads straddle two cache lines, so they
 * are the bound. A lag is the difference of two shifts, and so eight loads serve sixteen lags. */
#include "kernels/entries.h"
#include "kernels/simd.h"

/* The sums of one sweep fill half of the registers. */
enum { NEAR_SHIFTS = 4, FAR_SHIFTS = REGISTERS / 2 / NEAR_SHIFTS };

void KERNEL(autocorrelate)(const float *row, int64_t n, float *products) {
    for (int64_t done = 0; done < SUCCESSIVE_LAGS; done += FAR_SHIFTS * NEAR_SHIFTS) {
        Floats sums[FAR_SHIFTS][NEAR_SHIFTS] = {{{0}}};
        for (const float *at = row; at < row + n + NEAR_SHIFTS - 1; at += LANES) {
            Floats near[NEAR_SHIFTS];
            UNROLL
            for (int b = 0; b < NEAR_SHIFTS; b++)
                near[b] = load(at - (NEAR_SHIFTS - 1 - b));
            UNROLL
            for (int a = 0; a < FAR_SHIFTS; a++) {
                const Floats far = load(at - done - (a + 1) * NEAR_SHIFTS);
                UNROLL
                for (int b = 0; b < NEAR_SHIFTS; b++)
                    sums[a][b] += near[b] * far;
            }
        }
        UNROLL
        for (int a = 0; a < FAR_SHIFTS; a++)
            store_totals(products + done + a * NEAR_SHIFTS, sums[a]);
    }
}
