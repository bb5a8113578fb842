\name{single_index}
\alias{single_index}
\title{Single-Index Regression}
\description{
  Fits \eqn{y = f(x \cdot \theta)}{y = f(x . theta)}, finding the direction and the curve together,
  and tests whether there is anything to find. It takes the place of \code{\link[stats]{ppr}}.
}
\usage{
single_index(formula, data, family = "auto", weights, offset, subset, na.action,
             linear = NULL, groups, prior = NULL, ...)
}
\arguments{
  \item{formula, data, offset, subset, na.action}{As for \code{\link[stats]{glm}}. A factor's first
    level is its baseline. The curve holds the intercept.}
  \item{family}{\code{gaussian}, \code{binomial}, \code{poisson} or \code{Gamma("log")}, or a name.
    \code{"auto"} is binomial for a response of two values, and otherwise Gaussian.}
  \item{weights}{Precisions, sampling weights, or the trials behind a share.}
  \item{linear}{Terms of the formula that act outside the index, as in \code{~ treated}.}
  \item{groups}{Each row's cluster, for the errors and the folds. It is sought in \code{data}.}
  \item{prior}{What the direction should look like; see \code{\link{fit_prior}}.}
  \item{...}{Further flags of the command \code{planted index}, with underscores:
    \describe{
      \item{\code{indices}}{The number of directions, or \code{"auto"}.}
      \item{\code{input_transform}}{\code{"auto"} tries logarithms and additive terms.}
      \item{\code{link}}{A known curve, such as \code{"linear"} or \code{"t^2"}.}
      \item{\code{monotone}}{Let the curve only rise, or only fall.}
      \item{\code{shrinkage}}{\code{"auto"}, \code{"none"}, \code{"ridge"} or \code{"selection"}.}
      \item{\code{structure}, \code{shape}}{\code{"smooth"} expects neighbouring columns, of a
        spectrum or an image, to have like weights.}
      \item{\code{screen}}{\code{FALSE} keeps cells that look like typing errors or missing codes.}
      \item{\code{seed}, \code{threads}}{The seed is 0 by default, whatever \code{set.seed} says.
        Results do not depend on the threads.}
    }}
}
\value{
  An object with the \link[=predict.single_index]{usual methods}. Its \code{report} holds all that the
  command reports. Read \code{report$verdict} first: \code{"found"}, \code{"linear_is_enough"},
  \code{"needs_more_indices"} or \code{"no_signal"}. Warnings have the class \code{planted_warning}.
}
\examples{
fit <- single_index(Ozone ~ Solar.R + Wind + Temp, airquality)
summary(fit)
plot(fit)

single_index(breaks ~ wool + tension, warpbreaks, poisson, linear = ~wool)
}
