library(testthat)
library(flowblocks)

test_check("flowblocks")
