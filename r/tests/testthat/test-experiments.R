test_that("runs follow their plan, and the results draw", {
  pdf(NULL)
  on.exit(dev.off())
  runs <- sgd("hermite2", 200, start_overlap = 0.2, steps = 1e5, records = 20)
  plan <- plan_sgd("hermite2", 200, start_overlap = 0.2)
  expect_equal(median(runs$hitting_time), plan$hitting_time, tolerance = 0.25)
  landscape <- landscape_index("hermite3", dim = 20)
  expect_equal(landscape$information_exponent, 3)
  student <- two_layer("tanh(z1)", 50, trials = 2)
  for (result in list(runs, landscape, student)) expect_output(print(plot(result)), "Also")
})

test_that("a sweep resumes", {
  skip_if_not_installed("jsonlite")
  spec <- list(experiment = "sgd", trials = 4, fixed = list(link = "tanh"), grid = list(dim = 10))
  first <- run_sweep(spec, out <- tempfile())
  again <- run_sweep(spec, out)
  expect_equal(c(nrow(first$trials), again$trials_run), c(4, 0))
})

test_that("an interrupt ends a job that would take hours", {
  system(paste("sleep 1 && kill -INT", Sys.getpid()), wait = FALSE)
  outcome <- tryCatch(sgd("hermite3", 1000, steps = 1e11), interrupt = function(e) "interrupted")
  expect_equal(outcome, "interrupted")
})

test_that("a fork may follow a job on several threads", {
  job <- function(...) sgd("tanh", 20, engine = "full", trials = 64, threads = 2)$hitting_time
  first <- job()
  expect_identical(parallel::mclapply(1:2, job, mc.cores = 2), list(first, first))
})
