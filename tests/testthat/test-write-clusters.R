written <- function(fit, ..., extension = "") {
  path <- tempfile(fileext = extension)
  write_clusters(fit, path, ...)
  readLines(path, encoding = "UTF-8")
}

test_that("clusters go by size and then by first member", {
  membership <- c("x", "y", "w", "w", "y", "v", "v", "v")
  names(membership) <- c("z", "100%s", "\u6771", "b", "a", "c", "d", "e")
  expect_equal(written(membership), c("c\td\te", "100%s\ta", "\u6771\tb", "z"))
  expect_equal(written(membership, extension = ".gz"), written(membership))
  expect_equal(written(c(2, 1, 1)), c("2\t3", "1"))
  expect_equal(written(mcl(path_edges, overlap = "keep")), c("a\tb\tc", "c\td\te"))
  expect_equal(written(mcl(path_edges[0, ])), character())
  expect_equal(written(c(1, 1), format = "native")[c(3, 7)], c("dimensions 2x1", "0 0 1 $"))
})

test_that("the file is that of mcl --abc, byte for byte", {
  for (name in c("yeast-gavin", "yeast-krogan", "yeast-coexpression")) {
    packed <- shared_data("graphs", paste0(name, ".abc.gz"))
    files <- c(tempfile(), tempfile())
    run_program("mcl", file_of(readLines(packed)), "--abc", "-o", files[1])
    write_clusters(mcl(read_edges(packed)), files[2])
    expect_identical(readBin(files[2], "raw", 1e6), readBin(files[1], "raw", 1e6), label = name)
  }
})

test_that("the native file keeps a graph's own ids, and clm reads it", {
  graph <- file_of(c(
    "(mclheader", "mcltype matrix", "dimensions 3x3", ")", "(mcldoms", "5 10 100000 $", ")",
    "(mclmatrix", "begin", "10 100000:2 $", "100000 10 $", ")"
  ))
  files <- c(tempfile(), tempfile())
  write_clusters(mcl(read_mci(graph), directed = TRUE), files[1], format = "native")
  run_program("mcl", graph, "-o", files[2])
  expect_identical(read_mci(files[1]), read_mci(files[2]))
  expect_match(run_program("clm", "dist", files), "^d=0\t")
})

test_that("a failure leaves the old file, and nothing else", {
  folder <- tempfile()
  dir.create(folder)
  path <- file.path(folder, "out")
  writeLines("old", path)
  expect_refusal(write_clusters(c("a\tb" = 1), path), "cannot hold")
  expect_refusal(write_clusters(c(1, NA), path), "Node 2")
  expect_refusal(write_clusters(1, folder), "folder")
  expect_refusal(write_clusters(1, file.path(folder, "no", "out")), "does not exist")

  full_disk <- write_whole_file
  environment(full_disk) <- list2env(parent = environment(full_disk), list(
    writeBin = function(bytes, file) {
      base::writeBin(bytes[1], file)
      warning("No space left on device")
    }
  ))
  expect_refusal(full_disk(charToRaw("a\tb\n"), path), "No space")
  expect_equal(list.files(folder, all.files = TRUE, no.. = TRUE), "out")
  expect_equal(readLines(path), "old")
})

test_that("a link and the permissions of the old file stay", {
  skip_on_os("windows")
  target <- file_of("old")
  link <- tempfile()
  file.symlink(target, link)
  Sys.chmod(target, "600")
  write_clusters(c(a = 1), link)
  expect_equal(readLines(target), "a")
  expect_equal(format(file.mode(target)), "600")
})

test_that("a log that output is appended to is not replaced", {
  skip_if_not(file.exists("/dev/fd"), "this system has no /dev/fd")
  skip_on_cran()
  log <- file_of("earlier")
  link <- tempfile()
  file.symlink("/dev/stdout", link)
  code <- "for (path in commandArgs(TRUE)) try(flowblocks::write_clusters(1, path), silent = TRUE)"
  arguments <- shQuote(c("-e", code, "-e", "writeLines('later')", "/dev/stdout", "/dev/fd/1", link))
  system2(file.path(R.home("bin"), "Rscript"), c(arguments, ">>", shQuote(log)))
  expect_equal(readLines(log), c("earlier", "later"))
  expect_refusal(write_clusters(1, link), "device or pipe")
})
