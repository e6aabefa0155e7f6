# Writes src/Makevars. pkgload sets DEBUG; developers set NOT_CRAN to keep cargo's build folder.
debug <- nzchar(Sys.getenv("DEBUG"))
developing <- debug || nzchar(Sys.getenv("NOT_CRAN"))

settings <- c(
  PROFILE = if (debug) "dev" else "release",
  PROFILE_DIR = if (debug) "debug" else "release",
  CLEAN = if (developing) "" else "$(TARGET_DIR)"
)
makevars <- readLines("src/Makevars.in")
for (name in names(settings)) {
  makevars <- gsub(paste0("@", name, "@"), settings[[name]], makevars, fixed = TRUE)
}
writeLines(makevars, "src/Makevars")
