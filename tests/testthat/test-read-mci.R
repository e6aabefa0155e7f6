mci_file <- function(records, dimensions = "3x3", domains = NULL) {
  file_of(c(
    "(mclheader", "mcltype matrix", paste("dimensions", dimensions), ")", domains,
    "(mclmatrix", "begin", records, ")"
  ))
}

test_that("a record becomes a row, named by its id or label", {
  arcs <- rbind(c(0, 2, 0), c(0, 0, 0), c(0.5, 1, 0))
  named <- function(names) structure(arcs, dimnames = list(names, names))
  plain <- mci_file(c("2 0:0.5", "1 $", "0 1:2 $"))
  expect_equal(as.matrix(read_mci(plain)), named(c("0", "1", "2")))
  expect_identical(read_mci(gzipped(readLines(plain))), read_mci(plain))

  path <- mci_file("100000 5:0.5 10 $ 5 10:2 $", domains = "(mcldoms 5 10 100000 $ )")
  expect_equal(as.matrix(read_mci(path)), named(c("5", "10", "100000")))
  tab <- file_of(c("\ufeff# labels", "100000\tNA", "5\t007", "10\t\u6771 b", "11\tspare"), end = "\r\n")
  expect_equal(as.matrix(read_mci(path, tab)), named(c("007", "\u6771 b", "NA")))
  expect_equal(dim(read_mci(mci_file(NULL, "0x0"))), c(0, 0))
})

test_that("what mcxload writes has the arcs of its input", {
  edges <- edges_of("a-b:2 b-c:0.5 c-a:3 d-a")
  files <- c(file_of(do.call(paste, edges)), tempfile(), tempfile())
  run_reference("mcxload", "-abc", files[1], "-o", files[2], "-write-tab", files[3])
  graph <- as.matrix(read_mci(files[2], files[3]))
  expect_equal(graph[cbind(edges$from, edges$to)], edges$weight)
  expect_equal(sum(graph != 0), 4)
})

test_that("damaged files are refused with the line", {
  expect_refusal(read_mci(mci_file("0 3 $")), "Line 7 has the id 3")
  expect_refusal(read_mci(mci_file("0 1:nan $")), "Line 7 .*finite weight")
  expect_refusal(read_mci(mci_file("0 1:100%s{x} $")), "100%s\\{x\\}")
  expect_refusal(read_mci(mci_file(c("0 1:1 $", "0 1:2 $"))), "Line 8 repeats")
  expect_refusal(read_mci(mci_file("0 1")), "Line 8 has `\\)`")
  expect_refusal(read_mci(mci_file(NULL, "90000000x90000000")), "Line 3 declares")
  expect_refusal(read_mci(mci_file(NULL, domains = "(mcldoms 1 2 $ )")), "Line 5 lists 2")
  lines <- readLines(mci_file("0 1 $"))
  expect_refusal(read_mci(file_of(lines[-8])), "cut short")
  expect_refusal(read_mci(file_of(c(lines, lines))), "Line 9 starts a second")
  expect_refusal(read_mci(file_of("a\tb")), "not a native matrix")
  expect_refusal(read_mci(file_of(lines), file_of(c("0\ta", "1\tb"))), "no label for the id 2")
  expect_refusal(read_mci(file_of(lines), file_of(c("0\ta", "0\tb"))), "Line 2 repeats")
  expect_refusal(read_mci(file_of(lines), file_of(c("0\ta", "b"))), "Line 2 must have")
})

test_that("the OrthoFinder graph gives its stored clustering, in its order", {
  graph <- read_mci(shared_data("graphs", "orthofinder.mci.gz"))
  path <- tempfile()
  write_clusters(mcl(graph, 1.5, directed = TRUE), path, format = "native")
  stored <- read_mci(shared_data("graphs", "orthofinder-clusters-I1.5.mci.gz"))
  expect_equal(dim(stored), c(1359, 3496))
  expect_identical(read_mci(path), stored)
})
