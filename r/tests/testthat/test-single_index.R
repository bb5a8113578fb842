set.seed(1)
rows <- data.frame(a = rnorm(300), b = runif(300), w = rpois(300, 2) + 1, time = runif(300, 1, 3),
                   dose = factor(sample(c("none", "low", "high"), 300, TRUE),
                                 c("none", "low", "high")))
rows$y <- with(rows, a - 2 * b + (dose == "high") + rnorm(300))
rows$count <- with(rows, rpois(300, time * exp(a / 2 + b)))
rows$wins <- with(rows, rbinom(300, w, plogis(a - b)))
straight <- function(...) {
  call <- match.call()
  call[[1]] <- quote(single_index)
  call[c("link", "shrinkage")] <- list("linear", "none")
  eval(call, parent.frame())
}

test_that("a straight link gives lm's fit, whatever the terms", {
  formula <- y ~ poly(a, 2) + dose * b + log(time)
  fit <- straight(formula, rows, weights = w, subset = a > -1)
  peer <- lm(formula, rows, weights = w, subset = a > -1)
  expect_equal(fitted(fit), fitted(peer), tolerance = 1e-4)
  expect_equal(residuals(fit), residuals(peer), tolerance = 1e-4)
  new <- droplevels(rows[rows$dose == "low" & rows$a > -1, ][1:5, ])
  expect_equal(predict(fit, new), predict(peer, new), tolerance = 1e-4)
})

test_that("families and offsets give glm's fit", {
  peer <- glm(count ~ a + b, poisson, rows, offset = log(time))
  for (fit in list(straight(count ~ a + b, rows, poisson, offset = log(time)),
                   straight(count ~ a + b + offset(log(time)), rows, "poisson"))) {
    expect_equal(predict(fit, rows), fitted(peer), tolerance = 1e-3)
  }
  formula <- cbind(wins, w - wins) ~ a + b
  expect_equal(fitted(straight(formula, rows, binomial)), fitted(glm(formula, binomial, rows)),
               tolerance = 1e-3)
  expect_error(single_index(formula, rows, binomial("probit")), "logit")
})

test_that("factors keep their order, in the response too", {
  expect_named(coef(single_index(y ~ a + dose, rows)), c("a", "dose=low", "dose=high"))
  rows$state <- factor(ifelse(rows$y > 0, "ill", "well"), c("well", "ill"))
  expect_equal(fitted(straight(state ~ a + b, rows)), fitted(glm(state ~ a + b, binomial, rows)),
               tolerance = 1e-3)
})

test_that("intervals, errors and the covariance agree", {
  fit <- single_index(y ~ a + b + dose, rows, linear = ~dose)
  report <- fit$report
  expect_equal(unname(confint(fit)),
               with(report, cbind(c(lower, linear_lower), c(upper, linear_upper))))
  expect_equal(unname(diag(vcov(fit))), c(report$std_error, report$linear_std_error)^2)
  peer <- vcov(lm(y ~ a + b + dose, rows))[4:5, 4:5]
  expect_equal(unname(vcov(fit)[3:4, 3:4]), unname(peer), tolerance = 0.2)
  expect_lt(diff(confint(fit, "a", 0.5)[1, ]), diff(confint(fit, "a")[1, ]) / 2)
})

test_that("noise gets a warning and no errors", {
  expect_warning(fit <- single_index(w ~ a + b, rows), class = "planted_warning")
  expect_equal(fit$report$verdict, "no_signal")
  expect_true(all(is.na(c(vcov(fit), confint(fit)))))
  expect_output(print(summary(fit)), "withheld")
})

test_that("na.exclude keeps the rows in place", {
  rows$a[3] <- NA
  fit <- single_index(y ~ a + b, rows, na.action = na.exclude)
  for (values in list(fitted(fit), residuals(fit), predict(fit), predict(fit, type = "index"))) {
    expect_equal(which(is.na(values)), c("3" = 3))
  }
  expect_equal(nobs(update(fit, . ~ . - a + time, subset = 1:100) |> suppressWarnings()), 100)
})

test_that("a fit survives saveRDS and a model file", {
  expect_silent(fit <- single_index(y ~ a + b + dose, rows))
  saveRDS(fit, file <- tempfile())
  expect_identical(predict(readRDS(file), rows), predict(fit, rows))
  expect_identical(predict(read_model(write_model(fit, tempfile())), rows), predict(fit, rows))
})

test_that("errors name R's arguments", {
  expect_error(single_index(y ~ a, rows, method = "sir", monotone = TRUE), 'method = "auto"')
  expect_error(single_index(y ~ a, rows, indces = 2), "indces")
  expect_error(single_index(y ~ a, rows, linear = ~b), "in the formula")
})

test_that("each kind of fit prints and draws", {
  pdf(NULL)
  on.exit(dev.off())
  rows$z <- sin(2 * rows$a) + abs(4 * rows$b - 2) + rnorm(300, sd = 0.1)
  fits <- suppressWarnings(list(
    single_index(z ~ a + b, rows, indices = 2), single_index(count ~ a + b, rows, poisson),
    single_index(y ~ a + b, rows, method = "sir"),
    single_index(y ~ a + b, rows, method = "sgd", link = "linear")
  ))
  for (fit in fits) {
    expect_output(print(summary(plot(fit))), "R-squared")
    expect_equal(dim(vcov(fit)), c(2, 2))
  }
})
