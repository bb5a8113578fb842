spike <- function(x, components = 1, prior = NULL, background = NULL, center = TRUE,
                  truth = NULL, ...) {
  rows <- as_rows(x)
  options <- list(...)
  # These are prcomp's names.
  if (!is.null(options[["rank."]])) components <- options[["rank."]]
  scale <- column_scales(rows, options[["scale."]])
  options[c("rank.", "scale.")] <- NULL
  if (length(dim(x)) > 2) options$shape <- dim(x)[-1]
  if (components != 1) options$components <- components
  if (!isTRUE(center)) options$center <- center
  is_wigner <- identical(options[["model"]], "wigner")
  if (!is_wigner) options$with_scores <- TRUE
  outcome <- run(
    if (is_wigner) "wigner" else "spike",
    list(data = rescaled(rows, scale), prior = prior_bytes(prior), texts = colnames(rows)), options,
    list(
      background = rescaled(in_order(background, colnames(rows)), scale),
      truth = truth_rows(truth, ncol(rows))
    )
  )
  report <- outcome$report
  fit <- as_spike(report, colnames(rows), report[["column_means"]], outcome$bytes)
  if (!isTRUE(center)) fit$center <- FALSE
  if (!isFALSE(scale) && !isFALSE(fit$center)) fit$center <- fit$center * scale
  fit$scale <- scale
  fit$shape <- options[["shape"]]
  if (!is_wigner) {
    fit$x <- as_scores(fit, report[["scores"]], rownames(x))
    fit$total_variance <- total_variance(rows, fit)
  }
  if (!is.null(report[["denoised"]])) fit$denoised <- like_samples(fit, report[["denoised"]], x)
  fit$report <- report[setdiff(names(report), c("scores", "denoised"))]
  fit
}

# A lone image is one signal, not a row for each of its lines.
truth_rows <- function(truth, width) {
  if (length(truth) == width && length(dim(truth)) > 1) truth <- array(truth, c(1, dim(truth)))
  as_rows(truth)
}

# A column at a time, so that the data are not copied.
total_variance <- function(rows, fit) {
  centers <- rep_len(fit$center, ncol(rows))
  squares <- vapply(seq_len(ncol(rows)), function(j) {
    mean((rows[, j] - centers[j])^2, na.rm = TRUE)
  }, 0)
  if (!isFALSE(fit$scale)) squares <- squares / fit$scale^2
  sum(squares, na.rm = TRUE) * nrow(rows) / (nrow(rows) - 1)
}

column_scales <- function(rows, scale) {
  if (is.null(scale) || isFALSE(scale)) {
    return(FALSE)
  }
  if (isTRUE(scale)) scale <- apply(rows, 2, stats::sd, na.rm = TRUE)
  if (length(scale) != ncol(rows) || !isTRUE(all(scale > 0))) {
    stop("scale. needs a positive number for each column", call. = FALSE)
  }
  scale
}

rescaled <- function(rows, scale) {
  if (isFALSE(scale) || is.null(rows)) rows else sweep(rows, 2, scale, "/")
}

# Columns are found by name, where both sides have names.
in_order <- function(x, names) {
  if (length(dim(x)) == 2 && length(names) && length(colnames(x)) &&
        !identical(names, colnames(x))) {
    lacking <- setdiff(names, colnames(x))
    if (length(lacking)) stop("the column '", lacking[1], "' is missing", call. = FALSE)
    x <- x[, names, drop = FALSE]
  }
  as_rows(x)
}

as_spike <- function(report, names, means, bytes) {
  amplitudes <- report[["amplitudes"]]
  rotation <- t(report[["estimates"]] / amplitudes)
  dimnames(rotation) <- list(names, sprintf("PC%d", seq_along(amplitudes)))
  structure(class = c("spike", "prcomp"), list(
    sdev = amplitudes, rotation = rotation,
    center = if (is.null(means)) FALSE else stats::setNames(means, names), scale = FALSE,
    verdict = report[["verdict"]], p_values = report[["p_values"]], bytes = bytes
  ))
}

as_scores <- function(fit, strengths, row_names) {
  scores <- t(t(strengths) * fit$sdev)
  structure(scores, dimnames = list(row_names, colnames(fit$rotation)))
}

like_samples <- function(fit, rows, x) {
  if (!isFALSE(fit$scale)) rows <- sweep(rows, 2, fit$scale, "*")
  dimnames(rows) <- list(rownames(x), rownames(fit$rotation))
  from_rows(rows, dim(x)[-1])
}

apply_recovery <- function(object, newdata, ...) {
  if (is.null(object$bytes)) stop("a Wigner matrix has no samples", call. = FALSE)
  rows <- rescaled(in_order(newdata, rownames(object$rotation)), object$scale)
  run("apply", list(recovery = object$bytes, data = rows), list(...))$report
}

predict.spike <- function(object, newdata, ...) {
  if (missing(newdata)) {
    return(object[["x"]])
  }
  scores <- apply_recovery(object, newdata, with_scores = TRUE, ...)[["scores"]]
  as_scores(object, scores, rownames(newdata))
}

denoise <- function(object, newdata, ...) {
  rows <- apply_recovery(object, newdata, with_denoised = TRUE, ...)[["denoised"]]
  like_samples(object, rows, newdata)
}

summary.spike <- function(object, ...) {
  report <- object[["report"]]
  components <- colnames(object$rotation)
  shares <- object$sdev^2 / c(object[["total_variance"]], NA)[1]
  object$importance <- rbind(
    "Standard deviation" = stats::setNames(object$sdev, components),
    "Proportion of Variance" = shares, "Cumulative Proportion" = cumsum(shares),
    "p-value" = filled(report, "p_values", components),
    "Predicted cosine" = filled(report, "predicted_cosines", components)
  )
  structure(object, class = c("summary.spike", "summary.prcomp"))
}

print.summary.spike <- function(x, digits = 4, ...) {
  report <- x[["report"]]
  writeLines(strwrap(c(report[["finding"]], sprintf("Noise: %s", report[["noise_summary"]]))))
  shown <- as.data.frame(t(x$importance))
  # The tests are calibrated down to this level.
  shown[["p-value"]] <- format.pval(shown[["p-value"]], 2, eps = 0.002)
  names(shown) <- c("SD", "Proportion", "Cumulative", "p-value", "Predicted cosine")
  if (nrow(shown)) print(shown, digits = digits)
  invisible(x)
}

print.spike <- function(x, ...) {
  print(summary(x), ...)
  invisible(x)
}

write_recovery <- function(object, file) {
  stopifnot(inherits(object, "spike"))
  if (!isFALSE(object$scale)) stop("the file cannot hold scale.; scale the data first")
  run("write_recovery", list(recovery = object$bytes, texts = as_path(file)))
  invisible(file)
}

read_recovery <- function(file) {
  bytes <- run("read_recovery", list(texts = as_path(file)))$bytes
  about <- run("describe_recovery", list(recovery = bytes))$report
  fit <- as_spike(about, about[["column_names"]], about[["mean"]], bytes)
  fit$shape <- about[["shape"]]
  fit
}
