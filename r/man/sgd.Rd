\name{sgd}
\alias{sgd}
\alias{two_layer}
\alias{plan_sgd}
\alias{plan_two_layer}
\alias{plan_spike}
\alias{landscape_index}
\alias{landscape_spike}
\alias{simulate_spike}
\alias{simulate_index}
\alias{run_sweep}
\alias{print.planted_result}
\alias{plot.planted_result}
\title{Simulations, Their Theory, and Sweeps}
\description{
  Each is the command of the same name. \code{sgd} and \code{two_layer} simulate learning; the plans and
  landscapes give the theory; \code{simulate_spike} and \code{simulate_index} draw data; and
  \code{run_sweep} runs an experiment over a grid, or resumes it.
}
\usage{
sgd(link, dim = NULL, data = NULL, ...)
two_layer(teacher, dim, ...)
plan_sgd(link, dim, ...)
plan_two_layer(teacher, dim, ...)
plan_spike(prior = NULL, ...)
landscape_index(link, data = NULL, ...)
landscape_spike(prior, ...)
simulate_spike(prior = NULL, spike = NULL, ...)
simulate_index(link, dim, ...)
run_sweep(spec, out, ...)
}
\arguments{
  \item{link}{A name such as \code{"hermite3"}, or an expression in \code{t}.}
  \item{teacher}{An expression in \code{z1}, \code{z2} and so on.}
  \item{dim}{The inputs' dimension.}
  \item{data}{Your own rows, to draw the inputs from.}
  \item{prior}{See \code{\link{fit_prior}}.}
  \item{spike}{The signal to plant, or a row for each.}
  \item{spec}{A JSON file, or the same as a list, which needs \pkg{jsonlite}.}
  \item{out}{The sweep's folder.}
  \item{...}{The command's flags, with underscores, such as \code{trials}, \code{steps},
    \code{records} and \code{seed}.}
}
\value{
  A list of what the command reports. A sweep's \code{trials} and \code{summary} are data frames.
  \code{plot} draws runs with \code{records}, the landscape of an index, and a sweep.
}
\examples{
runs <- sgd("hermite2", dim = 50, steps = 20000, records = 100)
median(runs$hitting_time)
plot(runs)

spec <- list(experiment = "sgd", fixed = list(link = "hermite2"), grid = list(dim = c(20, 40)))
if (requireNamespace("jsonlite")) plot(run_sweep(spec, tempfile()))
}
