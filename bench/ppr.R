# Usage: Rscript ppr.R FILE ROWS COLUMNS TRAINING SMOOTHER REPEATS TERMS
# FILE holds doubles by columns, the response last. Fits the first TRAINING rows, and prints the
# best seconds, the R^2 on the other rows, and the direction.
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(arguments[2:4])
table <- matrix(readBin(arguments[1], "double", sizes[1] * sizes[2]), sizes[1])
x <- table[, -sizes[2]]
y <- table[, sizes[2]]
training <- seq_len(sizes[3])
x_training <- x[training, ]
y_training <- y[training]
seconds <- Inf
for (attempt in seq_len(as.integer(arguments[6]))) {
  start <- Sys.time()
  fit <- ppr(x_training, y_training, nterms = as.integer(arguments[7]), sm.method = arguments[5])
  seconds <- min(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
unseen <- y[-training]
r2 <- 1 - sum((unseen - predict(fit, x[-training, ]))^2) / sum((unseen - mean(unseen))^2)
cat(seconds, r2, fit$alpha, "\n")
