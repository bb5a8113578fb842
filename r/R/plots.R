# Pictures, in base graphics. What is no finding is drawn in grey.

blue <- "#0072B2"
vermilion <- "#D55E00"
faint <- function(colour) grDevices::adjustcolor(colour, 0.3)

# Returns the settings to restore.
panels <- function(count) {
  if (count == 1) return(list())
  graphics::par(mfrow = rev(grDevices::n2mfrow(count, asp = 1 / 3)), mar = c(4, 4, 3, 1))
}

draw_link <- function(report, colour) {
  curve <- report[["curve"]]
  plot(report[["index"]], report[["adjusted_target"]], pch = 16, col = faint("grey20"),
       xlab = "index", ylab = report[["target"]], main = "Link")
  # The band of an exponential can be vast.
  limits <- graphics::par("usr")[3:4]
  band <- pmin(pmax(c(curve[3, ], rev(curve[4, ])), limits[1]), limits[2])
  graphics::polygon(c(curve[1, ], rev(curve[1, ])), band, col = faint(colour), border = NA)
  graphics::lines(curve[1, ], curve[2, ], col = colour, lwd = 2)
}

draw_term <- function(report, term, colour) {
  rows <- 2 * term - 1:0
  curve <- t(report[["term_curves"]][rows, ])
  points <- t(report[["term_points"]][rows, ])
  # Only Gaussian working residuals are on the curve's scale.
  if (report[["family"]] != "gaussian") points[, 2] <- min(curve[, 2])
  plot(points, pch = 16, col = faint("grey20"), ylim = range(points[, 2], curve[, 2]),
       xlab = report[["terms"]][term], ylab = "part of the predictor", main = paste("Term", term))
  graphics::lines(curve, col = colour, lwd = 2)
}

draw_effects <- function(report, colour, most = 20) {
  keys <- c(effect = "marginal_effect", lower = "marginal_lower", upper = "marginal_upper")
  if (is.null(report[["marginal_effect"]])) keys[["effect"]] <- "direction"
  table <- do.call(cbind, lapply(keys, filled, report = report, names = report[["columns"]]))
  if (!is.null(report[["marginal_step"]])) table <- table * report[["marginal_step"]]
  table <- table[utils::tail(order(abs(table[, 1])), most), , drop = FALSE]
  graphics::dotchart(table[, 1], rownames(table), xlim = range(0, table, na.rm = TRUE), pch = 16,
                     col = colour, main = "Effects", xlab = "for one SD more, or for the level")
  graphics::segments(table[, 2], seq_len(nrow(table)), table[, 3], col = colour)
  graphics::abline(v = 0, lty = 2, col = "grey50")
}

draw_check <- function(report, colour) {
  tenths <- report[["calibration"]]
  if (is.null(tenths)) {
    plot(report[["fitted"]], report[["residuals"]], pch = 16, col = faint("grey20"),
         xlab = "fitted value", ylab = "residual", main = "Residuals")
    return(graphics::abline(h = 0, lty = 2, col = "grey50"))
  }
  limits <- range(tenths[-1, ], pmin(tenths[1, ], 2 * max(tenths[4, ])), na.rm = TRUE)
  plot(tenths[1, ], tenths[2, ], xlim = limits, ylim = limits, pch = 16, col = colour,
       xlab = "mean prediction", ylab = "mean outcome", main = "Calibration")
  graphics::segments(tenths[1, ], tenths[3, ], y1 = tenths[4, ], col = colour)
  graphics::abline(0, 1, lty = 2, col = "grey50")
}

draw_signal <- function(values, shape, title, colour) {
  shape <- shape[shape > 1]
  if (length(shape) != 2) {
    plot(values, type = if (length(values) > 30) "l" else "h", lwd = 2, col = colour,
         ylim = range(0, values), xlab = "column", ylab = "weight", main = title)
    return(graphics::abline(h = 0, lty = 2, col = "grey50"))
  }
  palette <- grDevices::hcl.colors(101, if (colour == blue) "Blue-Red 3" else "Grays")
  graphics::image(seq_len(shape[2]), seq_len(shape[1]), matrix(values, shape[2])[, shape[1]:1],
                  zlim = c(-1, 1) * max(abs(values)), col = palette, asp = 1, axes = FALSE,
                  xlab = "", ylab = "", main = title, useRaster = TRUE)
}

plot.single_index <- function(x, ...) {
  report <- report_of(x)
  colour <- if (identical(report[["verdict"]], "no_signal")) "grey60" else blue
  terms <- seq_along(report[["terms"]])
  before <- panels(max(1, length(terms)) + 2)
  on.exit(graphics::par(before))
  if (!length(terms)) draw_link(report, colour)
  for (term in terms) draw_term(report, term, colour)
  if (is.null(report[["fields"]])) {
    draw_effects(report, colour)
  } else {
    draw_signal(report[["fields"]][1, ], report[["shape"]], "Direction", colour)
  }
  draw_check(report, colour)
  invisible(x)
}

plot.spike <- function(x, components = seq_len(min(9, ncol(x$rotation))), ...) {
  if (!length(components)) stop("no component was found")
  before <- panels(length(components))
  on.exit(graphics::par(before))
  for (k in components) {
    is_doubtful <- any(x[["verdict"]] %in% c("no_signal", "undecided")) ||
      isTRUE(x[["p_values"]][k] >= 0.05)
    draw_signal(x$rotation[, k], x[["shape"]], paste0("PC", k, if (is_doubtful) ": no finding"),
                if (is_doubtful) "grey60" else blue)
  }
  invisible(x)
}

draw_runs <- function(x, ...) {
  steps <- x[["trajectory_steps"]]
  is_risk <- !is.null(x[["goal_risk"]])
  theory <- x[[if (is_risk) "predicted_risk" else "predicted_trajectory"]]
  runs <- if (is.null(x[["trajectory"]])) theory else x[["trajectory"]]
  graphics::matplot(steps, runs, type = "l", lty = 1, col = faint(blue), xlab = "step",
                    ylab = if (is_risk) "risk" else "overlap", log = if (is_risk) "y" else "", ...)
  if (is.matrix(runs)) {
    graphics::lines(steps, apply(runs, 1, stats::median), col = vermilion, lwd = 2)
  }
  if (length(theory)) graphics::lines(steps, theory, lty = 2)
}

draw_sweep <- function(x, ...) {
  cells <- x[["summary"]]
  center <- paste(x[["plot_y"]], if (x[["plot_statistic"]] == "median") "median" else "mean",
                  sep = "_")
  others <- setdiff(x[["keys"]], x[["plot_x"]])
  series <- if (length(others)) interaction(cells[others], drop = TRUE) else gl(1, nrow(cells))
  along <- cells[[x[["plot_x"]]]]
  ends <- cells[paste0(center, c("_low", "_high"))]
  plot(along, cells[[center]], col = as.integer(series), pch = 16, xlab = x[["plot_x"]],
       ylim = range(ends, cells[[center]], finite = TRUE), ylab = gsub("_", " ", center), ...)
  graphics::segments(along, ends[[1]], y1 = ends[[2]], col = as.integer(series))
  if (length(others)) {
    graphics::legend("topleft", levels(series), col = seq_len(nlevels(series)), pch = 16, bty = "n")
  }
}

plot.planted_result <- function(x, ...) {
  if (!is.null(x[["plot_x"]])) {
    draw_sweep(x, ...)
  } else if (!is.null(x[["trajectory_steps"]])) {
    draw_runs(x, ...)
  } else if (!is.null(x[["loss"]])) {
    plot(x[["overlap"]], x[["loss"]], type = "l", col = blue, xlab = "overlap", ylab = "loss", ...)
  } else {
    stop("only runs with records, a landscape of an index and a sweep have a picture")
  }
  invisible(x)
}
