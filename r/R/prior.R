as_prior <- function(bytes) {
  about <- run("describe_prior", list(prior = bytes))$report
  structure(list(info = about, bytes = bytes), class = "planted_prior")
}

prior_bytes <- function(prior) {
  if (is.character(prior)) prior <- read_prior(prior)
  if (!is.null(prior) && !inherits(prior, "planted_prior")) {
    stop("prior must be a file's name, or come from fit_prior or read_prior", call. = FALSE)
  }
  prior$bytes
}

read_prior <- function(file, ...) {
  as_prior(run("read_prior", list(texts = as_path(file)), list(...))$bytes)
}

write_prior <- function(prior, file) {
  run("write_prior", list(prior = prior_bytes(prior), texts = as_path(file)))
  invisible(file)
}

fit_prior <- function(examples, groups = NULL, ...) {
  options <- list(...)
  if (length(dim(examples)) > 2) options$shape <- dim(examples)[-1]
  inputs <- list(groups = if (!is.null(groups)) as.double(factor(groups)))
  as_prior(run("fit_prior", list(data = as_rows(examples)), options, inputs)$bytes)
}

random_prior <- function(widths, seed = 0) {
  numbers <- as.double(c(seed, widths))
  stopifnot(length(seed) == 1, numbers >= 0, numbers < 2^53, numbers == floor(numbers))
  as_prior(run("random_prior", list(data = numbers))$bytes)
}

sample_prior <- function(prior, count = NULL, latents = NULL, ...) {
  prior <- if (is.character(prior)) read_prior(prior) else prior
  arguments <- list(prior = prior_bytes(prior), data = as_rows(latents))
  rows <- run("sample_prior", arguments, list(count = count, ...))$report[["samples"]]
  from_rows(rows, prior$info[["shape"]])
}

print.planted_prior <- function(x, ...) {
  cat("A prior of the kind '", x$info[["kind"]], "', for signals of shape ",
      paste(x$info[["shape"]], collapse = " x "), "\n", sep = "")
  invisible(x)
}
