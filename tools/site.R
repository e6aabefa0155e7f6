# Builds the website into out/site, without the network.

# pkgdown makes pages of the Markdown files at the top of a package only, so it gets a copy that has
# those of docs/ there.
source_folder <- "out/site-source"
unlink(c(source_folder, "out/site"), recursive = TRUE)
dir.create(source_folder, recursive = TRUE)
parts <- c("DESCRIPTION", "LICENSE", "NAMESPACE", "_pkgdown.yml", "inst", "man", "vignettes")
stopifnot(file.copy(parts, source_folder, recursive = TRUE))
for (page in Sys.glob(c("*.md", "docs/*.md"))) {
  text <- gsub("]\\((docs|[.][.])/", "](", readLines(page))
  writeLines(text, file.path(source_folder, basename(page)))
}

# downlit asks each package's website where its help pages are, unless it has the answer cached.
# An empty answer makes it link to rdrr.io.
cache <- file.path(tempdir(), "downlit")
dir.create(cache)
for (package in .packages(all.available = TRUE)) saveRDS(NULL, file.path(cache, package))
options(pkgdown.internet = FALSE)

pkgdown::check_pkgdown(source_folder)
pkgdown::build_site(
  source_folder,
  override = list(destination = "../site"), install = FALSE, new_process = FALSE, preview = FALSE
)
