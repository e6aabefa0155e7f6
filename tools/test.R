# Runs the testthat suite on the installed package, and prints the counts that steps.sh reads.
Sys.setenv(NOT_CRAN = "true")
tests <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  package = "flowblocks", load_package = "installed", reporter = "check", stop_on_failure = FALSE
))
failed <- tests$failed > 0 | tests$error
skipped <- tests$skipped & !failed
cat(sprintf(
  "testthat: %d passed, %d failed, %d skipped\n", sum(!failed & !skipped), sum(failed), sum(skipped)
))
quit(status = any(failed))
