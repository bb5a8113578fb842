# What a single-index fit says of its columns.

report_of <- function(object) {
  if (is.null(object$report)) {
    stop("a model that was read from a file can only predict", call. = FALSE)
  }
  object$report
}

# A vector that is withheld is one NA, or is absent.
filled <- function(report, key, names) {
  stats::setNames(rep_len(c(report[[key]], NA_real_[is.null(report[[key]])]), length(names)), names)
}

coef.single_index <- function(object, ...) {
  report <- report_of(object)
  c(filled(report, "direction", report[["columns"]]),
    filled(report, "linear_effect", report[["linear_columns"]]))
}

standard_errors <- function(report) {
  c(filled(report, "std_error", report[["columns"]]),
    filled(report, "linear_std_error", report[["linear_columns"]]))
}

vcov.single_index <- function(object, ...) {
  report <- report_of(object)
  errors <- standard_errors(report)
  covariance <- matrix(NA_real_, length(errors), length(errors))
  diag(covariance) <- errors^2
  if (!is.null(report[["covariance"]])) {
    linear <- seq_along(report[["linear_columns"]])
    order <- c(length(linear) + seq_along(report[["columns"]]), linear)
    covariance <- report[["covariance"]][order, order, drop = FALSE]
    covariance[is.na(errors), ] <- covariance[, is.na(errors)] <- NA
  }
  structure(covariance, dimnames = list(names(errors), names(errors)))
}

confint.single_index <- function(object, parm, level = 0.95, ...) {
  stopifnot(length(level) == 1, level > 0, level < 1)
  report <- report_of(object)
  tails <- c(1 - level, 1 + level) / 2
  quantiles <- stats::qt(tails, filled(report, "error_freedom", "freedom"))
  ends <- stats::coef(object) + outer(standard_errors(report), quantiles)
  direction <- seq_along(report[["columns"]])
  ends[direction, ] <- pmax(pmin(ends[direction, ], 1), -1)
  colnames(ends) <- paste(format(100 * tails, trim = TRUE, digits = 3), "%")
  if (missing(parm)) ends else ends[parm, , drop = FALSE]
}

nobs.single_index <- function(object, ...) report_of(object)[["rows"]]

# `keys` are named by the columns that they become.
key_table <- function(report, keys, rows) {
  keys <- keys[keys %in% names(report)]
  if (length(rows) && length(keys)) {
    do.call(cbind, lapply(keys, filled, report = report, names = rows))
  }
}

summary.single_index <- function(object, ...) {
  report <- report_of(object)
  interval <- function(stem) {
    stats::setNames(paste0(stem, c("effect", "std_error", "lower", "upper")),
                    c("Estimate", "Std. Error", "2.5 %", "97.5 %"))
  }
  direction <- c(Estimate = "direction", "Std. Error" = "std_error", "Per SD" = "direction_per_sd")
  linear <- c(interval("linear_"), Ratio = "linear_ratio", "Pr(>|t|)" = "linear_p_value")
  directions <- if (isTRUE(report[["indices"]] > 1) && report[["identified"]] != "predictions") {
    structure(t(report[["directions"]]),
              dimnames = list(report[["columns"]], paste("index", seq_len(report[["indices"]]))))
  }
  structure(class = "summary.single_index", list(
    call = object$call, report = report,
    coefficients = key_table(report, direction, report[["columns"]]), directions = directions,
    effects = key_table(report, interval("marginal_"), report[["columns"]]),
    linear = key_table(report, linear, report[["linear_columns"]]),
    terms = key_table(report, c(Share = "term_share", Df = "term_freedom"), report[["terms"]])
  ))
}

print_finding <- function(x) {
  cat("Call:", deparse(x$call), "", strwrap(x$report[["finding"]]), sep = "\n")
}

print_part <- function(title, part, digits) {
  if (is.null(part)) return()
  cat("\n", title, ":\n", sep = "")
  print(part, digits = digits)
}

print.single_index <- function(x, digits = 4, ...) {
  if (is.null(x$report)) {
    cat("A single-index model from a file\n")
  } else {
    print_finding(x)
    print_part("Coefficients", stats::coef(x), digits)
  }
  invisible(x)
}

print.summary.single_index <- function(x, digits = 4, ...) {
  print_finding(x)
  if (is.null(x$terms)) print_part("Direction", x$coefficients, digits)
  print_part(paste0("Directions (identified: ", x$report[["identified"]], ")"),
             x$directions, digits)
  print_part("Mean effects of one unit more", x$effects, digits)
  print_part(paste0("Linear terms (", x$report[["linear_measure"]], ")"), x$linear, digits)
  print_part("Terms", x$terms, digits)
  shares <- c(fitted = "r2", "held out" = "r2_held_out", "linear, held out" = "r2_linear_held_out")
  print_part("R-squared", vapply(shares, function(key) filled(x$report, key, key), 0), 3)
  cat("\n", x$report[["rows"]], " rows; family ", x$report[["family"]], "; link ",
      x$report[["link"]], "\n", sep = "")
  writeLines(strwrap(sprintf("Warning: %s", x$report[["warnings"]]), exdent = 2))
  invisible(x)
}
