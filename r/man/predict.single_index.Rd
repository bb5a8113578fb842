\name{predict.single_index}
\alias{predict.single_index}
\alias{print.single_index}
\alias{summary.single_index}
\alias{print.summary.single_index}
\alias{coef.single_index}
\alias{confint.single_index}
\alias{vcov.single_index}
\alias{nobs.single_index}
\alias{plot.single_index}
\alias{read_model}
\alias{write_model}
\title{Using a Single-Index Fit}
\description{
  Predictions, coefficients and their errors; and the model files that the command line and Python
  read and write. \code{fitted} and \code{residuals} work too, on the scale of the response.
}
\usage{
\method{predict}{single_index}(object, newdata = NULL, type = c("response", "index"),
        interval = c("none", "prediction"), level = 0.95, ...)
\method{coef}{single_index}(object, ...)
\method{confint}{single_index}(object, parm, level = 0.95, ...)
\method{vcov}{single_index}(object, ...)
write_model(object, file)
read_model(file)
}
\arguments{
  \item{object}{A fit from \code{\link{single_index}}. One from \code{read_model} can only predict.}
  \item{newdata}{A data frame. A row with a missing value or a new level gets \code{NA}.}
  \item{type}{The expected response, or the first index in standard deviations.}
  \item{interval}{\code{"prediction"} is for a new response, or under the binomial family for its
    chance.}
  \item{level}{The interval's coverage.}
  \item{parm}{Names or numbers of coefficients.}
  \item{file}{A JSON file. Its columns are named as the formula's terms are, so the command line needs
    a column called \code{log(x)} for that term.}
  \item{...}{For \code{predict}, \code{average_unseen = TRUE} gives a new level the average effect.}
}
\details{
  The coefficients are the unit direction, in the columns' own units, and then the linear terms'
  effects. Errors that cannot be trusted are \code{NA}, and \code{summary} says why. The direction has
  none if it is shrunk, is one of several, or is no finding.
}
\examples{
fit <- single_index(Ozone ~ Solar.R + Wind + Temp, airquality)
confint(fit)
day <- data.frame(Solar.R = 200, Wind = 7, Temp = 85)
predict(fit, day, interval = "prediction")

file <- write_model(fit, tempfile(fileext = ".json"))
predict(read_model(file), day)
}
