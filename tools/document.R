# Writes NAMESPACE and man/. Only the R code is needed for that, so nothing is compiled.
load_r_code <- function(path) {
  suppressWarnings(pkgload::load_all(path, compile = FALSE, helpers = FALSE, quiet = TRUE))$env
}
roxygen2::roxygenise(load_code = load_r_code)
