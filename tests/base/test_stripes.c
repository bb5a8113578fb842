#include "base/stripes.h"
#include "checks.h"

enum { ROWS = 1003, HEIGHT = 10, THREADS = 3 };

typedef struct {
    int visits[ROWS];
    int64_t held[THREADS]; /* the stripe that each thread last worked on */
    int64_t gathered, misplaced;
} Record;

static void visit(void *context, Stripe stripe) {
    Record *record = context;
    for (int64_t i = 0; i < stripe.count; i++)
        record->visits[stripe.first + i]++;
    record->held[stripe.thread] = stripe.number;
}

static void gather(void *context, Stripe stripe) {
    Record *record = context;
    record->misplaced += record->held[stripe.thread] != record->gathered++;
}

TEST(each_row_is_visited_once_and_stripes_are_gathered_in_order) {
    for (int threads = 1; threads <= THREADS; threads++)
        for (int gathers = 0; gathers < 2; gathers++) {
            const Job job = {.threads = threads};
            const Stripes stripes = cut_stripes(&job, ROWS, HEIGHT, THREAD_COST_MIN);
            Record record = {.gathered = 0};
            assert_int_equal(stripes.threads, threads);
            stripes_run(&stripes, visit, gathers ? gather : NULL, &record);
            for (int i = 0; i < ROWS; i++)
                assert_int_equal(record.visits[i], 1);
            assert_int_equal(record.gathered, gathers * 101);
            assert_int_equal(record.misplaced, 0);
        }
}

TEST(the_cuts_follow_the_cost_and_not_the_threads) {
    const Job one = {.threads = 1}, many = {.threads = 64};
    assert_int_equal(cut_few_stripes(&many, ROWS, 1).count, 1);
    assert_int_equal(cut_few_stripes(&many, ROWS, THREAD_COST_MIN).count, FEW_STRIPES);
    for (int64_t cost = 1; cost <= THREAD_COST_MIN; cost *= 2)
        assert_int_equal(cut_few_stripes(&one, ROWS, cost).height,
                         cut_few_stripes(&many, ROWS, cost).height);
}

static int cancel(void *context __attribute__((unused)), const char *stage __attribute__((unused)),
                  double fraction __attribute__((unused))) {
    return 1;
}

TEST(a_cancelled_loop_leaves_its_last_rows_alone) {
    planted_result *result = NULL;
    Record record = {.gathered = 0};
    Job job;
    assert_ok(job_begin(&job, &no_options, NULL, &result, &error));
    planted_options_set_progress(job.defaults, cancel, NULL);
    job.threads = THREADS;
    const Stripes stripes = cut_stripes(&job, ROWS, HEIGHT, THREAD_COST_MIN);
    const planted_status status = stripes_run_stage(&stripes, "visiting", visit, gather, &record);
    assert_int_equal(job_end(&job, status), PLANTED_CANCELLED);
    assert_int_equal(record.visits[0], 1);
    assert_int_equal(record.visits[ROWS - 1], 0);
}

RUN_TESTS(CASE(each_row_is_visited_once_and_stripes_are_gathered_in_order),
          CASE(the_cuts_follow_the_cost_and_not_the_threads),
          CASE(a_cancelled_loop_leaves_its_last_rows_alone))
