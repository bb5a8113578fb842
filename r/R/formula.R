# From a formula and its data to the library's table.

as_column <- function(x) {
  if (is.character(x)) {
    return(structure(factor(x), class = c("text", "factor")))
  }
  if (is.factor(x)) x else as.double(x)
}

# A matrix gives a column for each of its own, named as lm names them.
split_columns <- function(x, label) {
  if (NCOL(x) == 1) {
    return(stats::setNames(list(as_column(x)), label))
  }
  names <- if (is.null(colnames(x))) seq_len(ncol(x)) else colnames(x)
  stats::setNames(lapply(seq_len(ncol(x)), function(j) as_column(x[, j])), paste0(label, names))
}

# A list of columns for each term. Factors stay whole, unless they are in an interaction.
term_columns <- function(terms, frame) {
  if (any(attr(terms, "order") > 1)) design <- stats::model.matrix(terms, frame)
  by_term <- lapply(seq_along(attr(terms, "order")), function(k) {
    used <- which(attr(terms, "factors")[, k] > 0)
    columns <- if (length(used) == 1) {
      split_columns(frame[[used]], names(frame)[used])
    } else {
      as.list(as.data.frame(design[, attr(design, "assign") == k, drop = FALSE]))
    }
    # Commas part the names in an option's list.
    stats::setNames(columns, gsub(",", ";", names(columns), fixed = TRUE))
  })
  stats::setNames(by_term, attr(terms, "term.labels"))
}

joined <- function(by_term) do.call(c, unname(by_term))

linear_names <- function(linear, by_term) {
  if (inherits(linear, "formula")) linear <- labels(stats::terms(linear))
  unknown <- setdiff(linear, names(by_term))
  if (length(unknown)) {
    stop("the linear term '", unknown[1], "' must be in the formula too", call. = FALSE)
  }
  names(joined(by_term[linear]))
}

family_name <- function(family) {
  if (is.function(family)) family <- family()
  if (!inherits(family, "family")) {
    return(tolower(family))
  }
  name <- sub("^quasi", "", tolower(family$family))
  links <- c(gaussian = "identity", binomial = "logit", poisson = "log", gamma = "log")
  if (name %in% names(links) && family$link != links[[name]]) {
    stop("the ", name, " family needs link = \"", links[[name]], "\"", call. = FALSE)
  }
  name
}

# As in glm, two columns are counts of successes and of failures.
response_of <- function(frame) {
  y <- stats::model.response(frame)
  weights <- stats::model.weights(frame)
  if (is.null(y)) stop("the formula needs a response", call. = FALSE)
  if (NCOL(y) == 1) {
    return(list(y = as_column(y), weights = weights))
  }
  if (NCOL(y) > 2) stop("the response must be one column", call. = FALSE)
  trials <- rowSums(y)
  weights <- if (is.null(weights)) trials else weights * trials
  list(y = y[, 1] / pmax(trials, 1), weights = weights, is_share = TRUE)
}
