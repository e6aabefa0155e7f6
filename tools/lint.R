# Lints all R code, that of the vignettes included.
folders <- c("R", "bench", "data-raw", "tests", "tools", "vignettes")
files <- list.files(folders, "[.]R(md)?$", recursive = TRUE, full.names = TRUE)
found <- lapply(setdiff(files, "R/extendr-wrappers.R"), lintr::lint)
for (lints in Filter(length, found)) print(lints)
cat(sum(lengths(found)), "lints in", length(found), "files\n")
quit(status = any(lengths(found) > 0))
