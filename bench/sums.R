# Usage: Rscript sums.R FILE, where the last column is the target and row i is in fold i %% 5.
# Prints a line for each peer: its median seconds for one fit, and its held-out predictions.
table <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
y <- table[[ncol(table)]]
x <- model.matrix(~., table[-ncol(table)])[, -1, drop = FALSE]
colnames(x) <- paste0("x", seq_len(ncol(x)))
folds <- function(rows) (seq_len(rows) - 1) %% 5
is_binary <- all(y %in% 0:1)

# The number of terms, up to four, is chosen by inner folds.
with_ppr <- function(x, y, new) {
  fit <- function(rows, terms) ppr(x[rows, ], y[rows], nterms = terms, max.terms = terms + 1)
  fold <- folds(length(y))
  errors <- sapply(1:4, function(terms) {
    sum(sapply(0:4, function(k) {
      sum((y[fold == k] - predict(fit(fold != k, terms), x[fold == k, ]))^2)
    }))
  })
  predict(fit(TRUE, which.min(errors)), new)
}

with_gam <- function(x, y, new) {
  values <- apply(x, 2, function(column) length(unique(column)))
  size <- pmin(10, values - 1, (length(y) - 2) %/% ncol(x))
  terms <- ifelse(size > 3, sprintf("s(%s, k = %d, bs = 'cr')", colnames(x), size), colnames(x))
  fit <- mgcv::gam(reformulate(terms, "y"),
    family = if (is_binary) binomial else gaussian, data = data.frame(x, y), method = "REML"
  )
  predict(fit, data.frame(new), type = "response")
}

invisible(loadNamespace("mgcv"))
for (peer in c(with_ppr, with_gam)) {
  means <- y
  seconds <- c()
  for (held in split(seq_along(y), folds(length(y)))) {
    start <- Sys.time()
    means[held] <- suppressWarnings(peer(x[-held, ], y[-held], x[held, ]))
    seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(median(seconds), means, "\n")
}
