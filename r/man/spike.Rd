\name{spike}
\alias{spike}
\alias{predict.spike}
\alias{print.spike}
\alias{summary.spike}
\alias{print.summary.spike}
\alias{plot.spike}
\alias{denoise}
\alias{read_recovery}
\alias{write_recovery}
\title{Components Under Strong Noise}
\description{
  Finds the signals that the rows of a noisy matrix share, and tests them. It learns whether they are
  smooth, peaked or sparse, and allows for the noise that it finds. The result can stand where that of
  \code{\link[stats]{prcomp}} does.
}
\usage{
spike(x, components = 1, prior = NULL, background = NULL, center = TRUE,
      truth = NULL, ...)
\method{predict}{spike}(object, newdata, ...)
denoise(object, newdata, ...)
\method{plot}{spike}(x, components = seq_len(min(9, ncol(x$rotation))), ...)
write_recovery(object, file)
read_recovery(file)
}
\arguments{
  \item{x}{A matrix, a data frame or an array, with the samples along its first axis. \code{NA} is a
    missing cell. For \code{plot}, a result.}
  \item{components}{How many to find, or \code{"auto"} for those with p < 0.05. For \code{plot}, which.}
  \item{prior}{What a signal should look like; see \code{\link{fit_prior}}.}
  \item{background}{Samples of the noise alone. They teach the noise, and give an exact test.}
  \item{center}{Whether to subtract each column's mean.}
  \item{truth}{The true signal, or a row for each, to score the estimates against.}
  \item{object}{A result of \code{spike} or \code{read_recovery}.}
  \item{newdata}{New samples. Their columns are found by name, if they have names.}
  \item{file}{A safetensors file, as the command \code{planted apply} reads.}
  \item{...}{\code{rank.} and \code{scale.} as for \code{prcomp}; and further flags of the command
    \code{planted spike}, with underscores, such as \code{strength = "steady"},
    \code{with_denoised = TRUE} or \code{seed}.}
}
\value{
  \item{verdict, p_values}{Read these first. The verdict is \code{"found"}, \code{"no_signal"},
    \code{"prior_mismatch"} or \code{"undecided"}.}
  \item{sdev}{Each signal's standard deviation, without the noise that \code{prcomp} includes.}
  \item{rotation}{The unit directions, which need not be orthogonal. An image is laid out row by row.}
  \item{x, center, scale}{The scores, means and scales.}
  \item{denoised}{If it was asked for. For these samples it is better than \code{denoise}.}
  \item{report}{All that the command reports.}
}
\examples{
set.seed(1)
peak <- dnorm(1:200, 80, 8) * 20
x <- outer(rnorm(100), peak) + rnorm(100 * 200)
found <- spike(x)
found
cor(cbind(found$rotation, prcomp(x)$rotation[, 1]), peak)
plot(found)
clean <- denoise(found, x[1:5, ])
}
