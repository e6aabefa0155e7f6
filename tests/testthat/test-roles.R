# A table means the same as a file and as a data frame.

both_forms <- function(lines) {
  path <- file_of(lines, ".csv")
  list(
    function() graph_of(read_edges(path)),
    function() graph_of(utils::read.csv(path)),
    function() graph_of(utils::read.csv(path, check.names = FALSE, stringsAsFactors = TRUE))
  )
}

test_that("names, and then positions, give the ends and the weight", {
  tables <- list(
    "a-b" = c("subject,predicate,object", "a,binds,b"),
    "a-b" = c("Source,Target,Id,Type", "a,b,7,Undirected"),
    "a-b" = c("from,to,Time", "a,b,1500"),
    "a-b" = c("\"\",\"V1\",\"V2\"", "\"1\",\"a\",\"b\""),
    "a-b:2" = c("id,u,v,weight", "9,a,b,2"),
    "a-b:2" = c("to,from,trips", "b,a,2"),
    "a-b:2" = c(",Var1,Var2,Freq", "1,a,b,2"),
    "7-8:4" = c("userId,movieId,rating,timestamp", "7,8,4,1500"),
    "a-b:2" = c("gene1,gene2,pvalue,similarity,age", "a,b,0.1,2,50"),
    "a-b:30" = c("qseqid,sseqid,evalue", "a,b,1e-30"),
    "a-b:55" = c("qseqid,sseqid,pident,evalue,bitscore", "a,b,90,1e-30,55"),
    "x-x:0 a-b:55" = c("qseqid,sseqid,bitscore", "x,*,-1", "a,b,55")
  )
  for (at in seq_along(tables)) {
    for (graph in both_forms(tables[[at]])) expect_equal(graph(), names(tables)[at])
  }
  blast <- utils::read.table(text = "a b 90.5 200 3 0 1 200 1 200 1e-30 400")
  expect_equal(graph_of(blast), "a-b:400")
  expect_equal(graph_of(blast, weights = "evalue"), "a-b:30")
})

test_that("a doubtful table is refused in either form", {
  tables <- list(
    "distance.*closest" = c("from,to,distance", "a,b,9"),
    "closest" = c("from,to,kind,p.value", "a,b,x,0.1"),
    "trips.*may hold weights" = c("from,to,kind,trips", "a,b,x,2"),
    "no.*may hold weights" = c("no,from,to", "1,a,b"),
    "could each be" = c("from,to,score,count", "a,b,1,2"),
    "above 10" = c("from,to,evalue", "a,b,150"),
    "third could be an end" = c("who,does,whom,n", "a,likes,b,1", "b,likes,c,2")
  )
  for (cause in names(tables)) {
    for (graph in both_forms(tables[[cause]])) expect_refusal(graph(), cause)
  }
})

test_that("a matrix is not read as a list of edges", {
  set.seed(1)
  genes <- paste0("gene", 1:3)
  matrices <- list(
    roads, unname(roads), roads[1:3, 1:3], unname(roads[1:3, 1:3]), stats::cor(mtcars),
    stats::cor(mtcars[1:2]), unname(stats::cor(mtcars[1:3])), matrix(0:1, 7, 2),
    matrix(stats::rpois(15, 4), 5, dimnames = list(letters[1:5], LETTERS[1:3])),
    matrix(stats::rpois(40, 4), 8), matrix(2:10, 3, dimnames = list(genes, genes))
  )
  path <- tempfile()
  for (x in matrices) {
    expect_refusal(mcl(as.data.frame(x)), "as.matrix")
    expect_refusal(irm_gibbs(as.data.frame(x)), "as.matrix")
    utils::write.csv(x, path, row.names = !is.null(rownames(x)))
    expect_refusal(read_edges(path), "as.matrix")
    expect_refusal(mcl(utils::read.csv(path)), "as.matrix")
  }
})

test_that("a fit says where its weights came from", {
  hits <- file_of(tabbed("qseqid sseqid length evalue bitscore", "a b 10 1e-9 55", "b c 20 0 99"))
  said <- function(x, ..., fit = mcl) {
    made <- fit(x, ...)
    lines <- lapply(list(made, summary(made)), function(shown) {
      grep("^Weights", utils::capture.output(print(shown)), value = TRUE)
    })
    expect_equal(lines[[1]], lines[[2]])
    sub("Weights: ", "", lines[[1]])
  }
  expect_equal(said(read_edges(hits)), "column \"weight\", from \"bitscore\"")
  expect_match(said(read_edges(hits, score = "evalue")), "from \"evalue\", as -log10 capped at 200")
  expect_match(said(read_edges(hits, score = "bitscore_per_length")), "over \"length\"")
  expect_equal(said(transform(read_edges(hits), weight = weight + 1)), "column \"weight\"")
  expect_equal(said(utils::read.delim(hits)[-5]), "column \"evalue\", as -log10 capped at 200")
  expect_equal(said(data.frame("a", "b", time = 3)), "none")
  expect_equal(said(path_edges, weights = 1:4), "the argument `weights`")
  graph <- igraph::graph_from_data_frame(data.frame("a", "b", `{n}%s` = 1, check.names = FALSE))
  expect_equal(said(graph, weights = "{n}%s"), "attribute \"{n}%s\"")
  expect_equal(said(path_edges, 4, 4, 1, model = "poisson", fit = irm_gibbs), "column \"weight\"")
  expect_equal(said(path_edges, fit = irm_vb), "column \"weight\", as presence only")
})
