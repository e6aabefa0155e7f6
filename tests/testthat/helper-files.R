# A temporary file of the lines, or of raw bytes.
file_of <- function(content, extension = ".txt", end = "\n") {
  path <- tempfile(fileext = extension)
  if (!is.raw(content)) content <- charToRaw(paste0(enc2utf8(content), end, collapse = ""))
  writeBin(content, path)
  path
}

gzipped <- function(lines, extension = ".gz") {
  path <- tempfile(fileext = extension)
  connection <- gzfile(path, "wb")
  on.exit(close(connection))
  writeLines(lines, connection)
  path
}

# Runs one of the mcl suite's programs, and returns what it prints.
run_reference <- function(program, ...) {
  testthat::skip_if_not(nzchar(Sys.which(program)), paste(program, "is not installed"))
  system2(program, shQuote(c(...)), stdout = TRUE, stderr = FALSE)
}

# cli wraps messages, so a space in `pattern` stands for any white space.
expect_refusal <- function(object, pattern, kind = "input") {
  testthat::expect_error(
    object, gsub(" ", "\\s+", pattern, fixed = TRUE), class = paste0("flowblocks_error_", kind)
  )
}
