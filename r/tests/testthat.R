library(testthat)
library(planted)

test_check("planted")
