# Lints all R code, that of the vignettes included. The folders are named here because excluding
# out/ in .lintr would make lintr list all of it again for every file.
folders <- c("R", "bench", "data-raw", "tests", "tools", "vignettes")
files <- list.files(folders, "[.]R(md)?$", recursive = TRUE, full.names = TRUE)
found <- lapply(setdiff(files, "R/extendr-wrappers.R"), lintr::lint)
for (lints in Filter(length, found)) print(lints)
cat(sum(lengths(found)), "lints in", length(found), "files\n")
quit(status = any(lengths(found) > 0))
