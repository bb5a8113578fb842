\name{fit_prior}
\alias{fit_prior}
\alias{read_prior}
\alias{write_prior}
\alias{random_prior}
\alias{sample_prior}
\alias{print.planted_prior}
\title{Priors}
\description{
  A prior says what a signal or a direction should look like. It is fitted to clean examples, read from
  a file, or drawn as a random network of ReLU layers.
}
\usage{
fit_prior(examples, groups = NULL, ...)
read_prior(file, ...)
write_prior(prior, file)
random_prior(widths, seed = 0)
sample_prior(prior, count = NULL, latents = NULL, ...)
}
\arguments{
  \item{examples}{About 200 signals or more, along the first axis.}
  \item{groups}{Each example's source, such as a person, so that whole sources are held out.}
  \item{file}{A saved prior, an ONNX decoder or a state dict. \code{write_prior} writes safetensors,
    which hold a mixture or dense layers; \code{saveRDS} keeps any prior.}
  \item{prior}{A prior, or its file's name.}
  \item{widths}{The layers' widths, from the latents to the signal.}
  \item{seed}{The seed of the weights.}
  \item{count, latents}{How many signals to draw, or a row of latents for each.}
  \item{...}{Flags of the commands \code{planted prior fit} and \code{planted prior sample}, with
    underscores.}
}
\examples{
set.seed(1)
peaks <- t(sapply(runif(300, 20, 80), function(at) dnorm(1:100, at, 5)))
prior <- fit_prior(peaks)
drawn <- simulate_spike(prior, amplitude = 1.5, samples = 100)
spike(drawn$data, prior = prior, truth = drawn$truth)$report$cosine
matplot(t(sample_prior(prior, 3)), type = "l")
}
