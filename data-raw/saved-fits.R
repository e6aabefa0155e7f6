# Saves a small fit of each kind, in today's format, for test-saved-fits.R.
library(flowblocks)
source("tests/testthat/helper-saved-fits.R")

set.seed(1)
fits <- lapply(saved_fit_recipes, function(recipe) recipe())
path <- sprintf("tests/testthat/fixtures/fits-format-%d.rds", fits$mcl$format)
if (file.exists(path)) stop(path, " exists, and must stay as it is: users have such fits.")
saveRDS(fits, path, compress = "xz")
