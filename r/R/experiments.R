# Simulations, their theory, and sweeps.

experiment <- function(job, options, arguments = list(), inputs = list()) {
  structure(run(job, arguments, options, inputs)$report, class = "planted_result")
}

sgd <- function(link, dim = NULL, data = NULL, ...) {
  experiment("sgd", list(link = link, dim = dim, ...), inputs = list(data = as_rows(data)))
}

two_layer <- function(teacher, dim, ...) {
  experiment("two_layer", list(teacher = teacher, dim = dim, ...))
}

plan_sgd <- function(link, dim, ...) experiment("plan_sgd", list(link = link, dim = dim, ...))

plan_two_layer <- function(teacher, dim, ...) {
  experiment("plan_two_layer", list(teacher = teacher, dim = dim, ...))
}

plan_spike <- function(prior = NULL, ...) {
  experiment("plan_spike", list(...), list(prior = prior_bytes(prior)))
}

landscape_index <- function(link, data = NULL, ...) {
  experiment("landscape_index", list(link = link, ...), list(data = as_rows(data)))
}

landscape_spike <- function(prior, ...) {
  experiment("landscape_spike", list(...), list(prior = prior_bytes(prior)))
}

simulate_spike <- function(prior = NULL, spike = NULL, ...) {
  experiment("simulate_spike", list(...), list(prior = prior_bytes(prior), data = as_rows(spike)))
}

simulate_index <- function(link, dim, ...) {
  drawn <- experiment("simulate_index", list(link = link, dim = dim, ...))
  drawn$data <- stats::setNames(as.data.frame(drawn$data), c(paste0("x", seq_len(dim)), "y"))
  drawn
}

# JSON needs to know that a grid's single value is still a list.
spec_text <- function(spec) {
  if (!requireNamespace("jsonlite", quietly = TRUE)) {
    stop("a spec that is a list needs the package jsonlite; or give a JSON file", call. = FALSE)
  }
  if (!is.null(spec[["grid"]])) spec$grid <- lapply(spec$grid, as.list)
  jsonlite::toJSON(spec, auto_unbox = TRUE, digits = NA)
}

run_sweep <- function(spec, out, ...) {
  texts <- if (is.list(spec)) {
    c(spec_text(spec), ".")
  } else {
    c(paste(readLines(spec, warn = FALSE, encoding = "UTF-8"), collapse = "\n"), dirname(spec))
  }
  result <- experiment("sweep", list(...), list(texts = c(texts, as_path(out))))
  for (name in c("trials", "summary")[!is.null(result[["summary"]])]) {
    result[[name]] <- utils::read.csv(file.path(out, paste0(name, ".csv")), check.names = FALSE)
  }
  result
}

print.planted_result <- function(x, ...) {
  is_single <- vapply(x, function(value) is.atomic(value) && length(value) == 1, NA)
  cat(paste0(format(names(x)[is_single]), "  ", vapply(x[is_single], format, "", digits = 4)),
      strwrap(paste("Also:", paste(names(x)[!is_single], collapse = ", ")), exdent = 2), sep = "\n")
  invisible(x)
}
