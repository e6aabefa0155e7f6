test_that("roads has the article's ten roads", {
  ends <- which(roads == 1 & upper.tri(roads), arr.ind = TRUE)
  expect_setequal(
    paste(ends[, 1], ends[, 2], sep = "-"),
    c("1-2", "1-3", "1-4", "2-3", "2-4", "3-4", "2-5", "5-6", "5-7", "6-7")
  )
  expect_identical(roads, t(roads))
  expect_identical(sum(roads), 20)
  expect_identical(rownames(roads), as.character(1:7))
})

test_that("tutorial120 is directed, with loops and six clusters", {
  x <- tutorial120$adjacency
  expect_identical(dim(x), c(120L, 120L))
  expect_setequal(x, 0:1)
  expect_identical(c(sum(x), sum(diag(x))), c(3611, 111))
  expect_false(isSymmetric(x))
  expect_identical(tabulate(tutorial120$labels), c(40L, 23L, 23L, 13L, 14L, 7L))

  together <- outer(tutorial120$labels, tutorial120$labels, "==")
  expect_gt(mean(x[together]), 0.8)
  expect_lt(mean(x[!together]), 0.1)
})
