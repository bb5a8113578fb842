single_index <- function(formula, data, family = "auto", weights, offset, subset, na.action,
                         linear = NULL, groups, prior = NULL, ...) {
  call <- match.call()
  kept <- c("formula", "data", "weights", "offset", "subset", "na.action", "groups")
  framing <- call[c(1, match(kept, names(call), 0))]
  framing$drop.unused.levels <- TRUE
  framing[[1]] <- quote(stats::model.frame)
  frame <- eval(framing, parent.frame())
  terms <- attr(frame, "terms")
  by_term <- term_columns(terms, frame)
  inputs <- joined(by_term)
  response <- response_of(frame)
  family <- family_name(family)
  if (isTRUE(response$is_share) && family != "binomial") {
    stop("a response of two columns needs family = binomial", call. = FALSE)
  }

  # An offset keeps its column's name, so that the command line can find it in a file.
  offset_name <- if (is.name(call$offset)) as.character(call$offset) else "(offset)"
  if (offset_name %in% names(inputs) || length(attr(terms, "offset"))) offset_name <- "(offset)"
  roles <- c(target = names(frame)[1], weights = "(weights)", offset = offset_name,
             groups = "(groups)")
  extras <- list(response$y, response$weights, stats::model.offset(frame), frame[["(groups)"]])
  given <- lengths(extras) > 0
  table <- c(inputs, stats::setNames(lapply(extras[given], as_column), roles[given]))
  options <- c(as.list(roles[given]), list(
    family = if (family != "auto") family, linear = linear_names(linear, by_term),
    with_covariance = TRUE
  ))
  if (!identical(list(...)$method, "sgd")) {
    options$factors <- names(Filter(function(x) is.factor(x) && !inherits(x, "text"), inputs))
  }
  outcome <- run("index", list(table = table, prior = prior_bytes(prior)), c(options, list(...)))

  fit <- structure(class = "single_index", list(
    report = outcome$report, bytes = outcome$bytes, call = call, terms = terms,
    offset_name = offset_name, xlevels = stats::.getXlevels(terms, frame),
    na.action = attr(frame, "na.action"), model = frame
  ))
  # The library's own fitted values lack the rows that it left out.
  own <- run("predict", list(model = fit$bytes, table = table), quiet = TRUE)$report
  y <- response$y
  if (is.factor(y)) y <- y == outcome$report$success
  fit$fitted.values <- stats::setNames(own$prediction, row.names(frame))
  fit$residuals <- y - fit$fitted.values
  fit$table <- table
  fit
}

new_table <- function(object, newdata) {
  if (is.null(object$terms)) {
    return(lapply(as.data.frame(newdata), as_column))
  }
  terms <- stats::delete.response(object$terms)
  # Only an interaction's columns depend on the fitted levels; the library finds others by name.
  levels <- if (any(attr(terms, "order") > 1)) object$xlevels
  frame <- stats::model.frame(terms, newdata, na.action = stats::na.pass, xlev = levels)
  table <- joined(term_columns(terms, frame))
  offsets <- Filter(length, list(
    stats::model.offset(frame), eval(object$call$offset, newdata, environment(terms))
  ))
  if (length(offsets)) table[[object$offset_name]] <- as.double(Reduce(`+`, offsets))
  table
}

predict.single_index <- function(object, newdata = NULL, type = c("response", "index"),
                                 interval = c("none", "prediction"), level = 0.95, ...) {
  type <- match.arg(type)
  interval <- match.arg(interval)
  if (type == "index" && interval != "none") stop("the index has no interval")
  is_own <- is.null(newdata)
  if (is_own && is.null(object$table)) stop("a model that was read from a file needs newdata")
  if (is.matrix(newdata)) newdata <- as.data.frame(newdata)
  table <- if (is_own) object$table else new_table(object, newdata)
  rows <- run("predict", list(model = object$bytes, table = table), list(level = level, ...),
              quiet = is_own)$report
  values <- cbind(fit = if (type == "index") rows$index else rows$prediction,
                  lwr = rows$lower, upr = rows$upper)
  rownames(values) <- row.names(if (is_own) object$model else newdata)
  if (interval == "none") values <- stats::setNames(values[, "fit"], rownames(values))
  if (is_own) stats::napredict(object$na.action, values) else values
}

write_model <- function(object, file) {
  stopifnot(inherits(object, "single_index"))
  run("write_model", list(model = object$bytes, texts = as_path(file)))
  invisible(file)
}

read_model <- function(file) {
  structure(list(bytes = run("read_model", list(texts = as_path(file)))$bytes),
            class = "single_index")
}
