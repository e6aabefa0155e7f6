# Prints package names in lower case, as Debian and conda-forge spell them, less R's base packages.
# Each argument is a package, or a field of DESCRIPTION that lists some. With --missing, only the
# packages that this R lacks are printed.
arguments <- commandArgs(trailingOnly = TRUE)
asked <- setdiff(arguments, "--missing")
description <- read.dcf("DESCRIPTION")[1, ]
is_field <- asked %in% names(description)
listed <- trimws(sub("[(].*", "", unlist(strsplit(description[asked[is_field]], ","))))
present <- if ("--missing" %in% arguments) {
  .packages(all.available = TRUE)
} else {
  rownames(installed.packages(.Library, priority = "base"))
}
writeLines(tolower(setdiff(c(listed, asked[!is_field]), present)))
