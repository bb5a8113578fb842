set.seed(1)
signals <- rbind(sin(1:60 / 4), cos(1:60 / 9))
x <- cbind(3 * rnorm(200), 1.5 * rnorm(200)) %*% signals + rnorm(200 * 60) + 5
colnames(x) <- paste0("w", 1:60)

test_that("with strong signals it is prcomp", {
  for (scale in c(FALSE, TRUE)) {
    ours <- spike(x, rank. = 2, scale. = scale, structure = "none", column_noise = "even")
    theirs <- prcomp(x, rank. = 2, scale. = scale)
    expect_gt(min(abs(diag(cor(ours$x, theirs$x)))), 0.999)
    expect_equal(ours[c("center", "scale")], theirs[c("center", "scale")], tolerance = 1e-5)
    expect_equal(ours$sdev, theirs$sdev[1:2], tolerance = 0.02)
    expect_equal(summary(ours)$importance[2, ], summary(theirs)$importance[2, 1:2],
                 tolerance = 0.02)
  }
})

test_that("prcomp's tools take it", {
  pdf(NULL)
  on.exit(dev.off())
  found <- spike(as.data.frame(x), "auto")
  biplot(found)
  screeplot(found)
  expect_output(print(plot(found)), "PC2")
  expect_equal(predict(found, x[, 60:1]), unname(found$x), tolerance = 1e-3, ignore_attr = TRUE)
  read <- read_recovery(write_recovery(found, tempfile()))
  expect_identical(denoise(read, x), denoise(unserialize(serialize(found, NULL)), x))
})

test_that("noise has no components", {
  none <- suppressWarnings(spike(matrix(rnorm(3000), 100), "auto"))
  expect_equal(dim(none$x), c(100, 0))
  expect_output(print(none), "No signal")
})

test_that("images keep their axes, and gaps are filled", {
  image <- outer(dnorm(1:8, 3), dnorm(1:12, 9)) * 30
  clean <- outer(rnorm(150), image)
  noisy <- clean + rnorm(length(clean))
  noisy[5, 3, 9] <- NA
  found <- spike(noisy, truth = image, with_denoised = TRUE)
  expect_gt(found$report$cosine, 0.99)
  expect_lt(sd(found$denoised - clean), 0.25)
})

test_that("priors survive files and saveRDS", {
  prior <- random_prior(c(3, 20, 50), seed = 4)
  drawn <- sample_prior(prior, 2)
  expect_identical(sample_prior(write_prior(prior, tempfile(fileext = ".safetensors")), 2), drawn)
  expect_identical(sample_prior(unserialize(serialize(prior, NULL)), 2), drawn)
  data <- simulate_spike(prior, amplitude = 2)
  expect_gt(spike(data$data, prior = prior, truth = data$truth)$report$cosine, 0.98)
})
