# Calling a job: arguments become options, and its warnings become R's.

spell <- function(value) {
  if (is.logical(value)) value <- tolower(value)
  if (is.numeric(value)) value <- sprintf("%.17g", value)
  paste(value, collapse = ",")
}

# NULL leaves an option at its default. `inputs` are the job's optional matrices.
run <- function(job, arguments = list(), options = list(), inputs = list(), quiet = FALSE) {
  if (length(options) && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stop("every further argument needs a name", call. = FALSE)
  }
  options <- c(lapply(Filter(length, options), spell), Filter(length, inputs))
  if (length(options)) names(options) <- gsub("_", "-", names(options), fixed = TRUE)
  outcome <- .Call(C_run_job, job, arguments, options)
  for (message in if (!quiet) outcome$report[["warnings"]]) {
    warning(warningCondition(message, class = "planted_warning"))
  }
  outcome
}

as_path <- function(file) {
  stopifnot(is.character(file), length(file) == 1, !is.na(file))
  path.expand(file)
}

# The library runs through an image row by row, and R column by column.
as_rows <- function(x) {
  if (is.null(x)) {
    return(NULL)
  }
  if (is.data.frame(x)) x <- as.matrix(x)
  if (!is.numeric(x) && !is.logical(x)) stop("the data must be numbers", call. = FALSE)
  axes <- length(dim(x))
  if (axes < 2) x <- matrix(x, 1, dimnames = list(NULL, names(x)))
  if (axes > 2) x <- matrix(aperm(x, c(1, axes:2)), nrow(x))
  storage.mode(x) <- "double"
  x
}

from_rows <- function(rows, shape) {
  if (length(shape) < 2) {
    return(rows)
  }
  aperm(array(rows, c(nrow(rows), rev(shape))), c(1, rev(seq_along(shape)) + 1))
}
