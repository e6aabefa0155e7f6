# A small file of each format that other programs write.

hits <- tabbed(
  "q1 s1 90.5 200 3 0 1 200 1 200 0.0 400", "q1 s2 40.0 100 9 1 1 100 5 104 1e-30 75.5",
  "q2 s2 30.0 50 9 1 1 50 5 54 2.5 20"
)

test_that("STRING's links and exports are weighed by the combined score", {
  links <- c("protein1 protein2 fusion experimental combined_score", "a b 0 77 812", "b c 5 0 150")
  expect_equal(graph_of(read_lines(links, ".txt.gz")), "a-b:812 b-c:150")
  export <- tabbed(
    "#node1 node2 node1_string_id node2_string_id homology combined_score",
    "TP53 MDM2 9606.P1 9606.P2 0 0.999", "MDM2 ATM 9606.P2 9606.P3 0.2 0.5"
  )
  edges <- read_lines(export, ".tsv")
  expect_equal(graph_of(edges), "TP53-MDM2:0.999 MDM2-ATM:0.5")
  expect_equal(edges$combined_score, c(0.999, 0.5))
})

test_that("BioGRID's ids and scores are no weights, and its dash is no node", {
  lines <- gsub("|", "\t", fixed = TRUE, c(
    paste0(
      "#BioGRID Interaction ID|Entrez Gene Interactor A|Entrez Gene Interactor B|",
      "Official Symbol Interactor A|Official Symbol Interactor B|Score|Qualifications"
    ),
    "103|6416|2318|MAP2K4|FLNC|0.9|\"Weak\" signal", "117|2318|-|FLNC|orf8|-|-"
  ))
  expect_equal(graph_of(read_lines(lines[1:2])), "6416-2318")
  expect_refusal(read_lines(lines), "Line 3 lacks an end.*`ends`")
  symbols <- paste("Official Symbol Interactor", c("A", "B"))
  expect_equal(graph_of(read_lines(lines, ends = symbols)), "MAP2K4-FLNC FLNC-orf8")
  frame <- utils::read.delim(file_of(lines), quote = "")
  expect_equal(graph_of(frame[1, ]), "6416-2318")
  expect_refusal(mcl(frame), "Row 2 of `x` has a missing node")
})

test_that("a SIF line has a type and any number of targets", {
  edges <- read_lines(c("z", "a pp b c", "c pd d"), ".SIF")
  expect_equal(graph_of(edges), "z-z:0 a-b a-c c-d")
  expect_equal(edges$type, c("", "pp", "pp", "pd"))
  expect_equal(graph_of(read_lines(c("a b\t1\tc d", "e\t-1\tf"), ".sif")), "a b-c d e-f")
  expect_equal(graph_of(read_lines("a pp b c", format = "sif")), "a-b a-c")
  expect_refusal(read_lines(c("a pp b", "b pp"), ".sif"), "Line 2 has 2 fields")
  paths <- c(file_of(c("a pp b", "z"), ".sif"), file_of("b pp c", ".sif"))
  expect_equal(graph_of(read_edges(paths)), "a-b z-z:0 b-c")
})

test_that("KONECT's first line gives the direction and the modes", {
  timed <- read_lines(c("% asym positive", "% 2 3 3", "1 2  4\t1100", "2 3 1 1200"), "")
  expect_equal(graph_of(timed), "1-2:4 2-3")
  expect_equal(irm_data(timed, "poisson")$relations[[1]]$shape, "directed")
  sides <- read_lines(c("% bip unweighted", "1 1", "2 1", "3 2", "1 2"))
  fit <- irm_gibbs(sides, 5, 5, 1)
  expect_equal(lengths(list(fit$rows, fit$columns)), 3:2)
  expect_equal(mcl(sides[1:2])$vcount, 5)
  expect_equal(mcl(read_lines(c("% bip", "1 1", "2 1"), columns = c("user", "item")))$vcount, 3)
})

test_that("a table of hits gives the chosen score, and keeps its columns", {
  weight <- function(...) read_lines(c("# BLASTP 2.12.0+", hits), ...)$weight
  expect_named(read_lines(hits), c("from", "to", "weight", blast_columns[-(1:2)]))
  expect_equal(read_lines(hits)$length, c(200, 100, 50))
  expect_equal(weight(".abc"), c(400, 75.5, 20))
  expect_equal(weight(".tsv", score = "evalue"), c(200, 30, 0))
  expect_equal(weight(score = "pident"), c(90.5, 40, 30))
  expect_equal(weight(score = "bitscore_per_length"), c(2, 0.755, 0.4))
  resaved <- sub("\t400", "\t 1,400.0", gsub("\t200\t", "\t200.0\t", hits))
  expect_equal(read_lines(resaved)$weight, c(1400, 75.5, 20))
  precise <- gsub("\t", ";", sub("\\.([05])\t", ".\\100\t", hits))
  for (lines in list(precise, chartr(".", ",", precise), chartr(".;", ",\t", precise))) {
    expect_equal(read_lines(lines), read_lines(hits))
  }
  expect_equal(read_lines(c("qseqid,sseqid,evalue", "a,b,1e-320"))$weight, 200)
})

test_that("hits can have any declared columns, in any order", {
  blast <- c(
    "# BLASTN 2.14.0+", "# Query: x", "# 0 hits found", "# Query: a",
    "# Fields: evalue, subject acc.ver, query length, query acc.ver, bit score, % identity",
    tabbed("1e-9 b 300 a 55 99.1"), "# BLAST processed 2 queries"
  )
  expect_equal(read_lines(blast), data.frame(
    from = "a", to = "b", weight = 55, evalue = 1e-9, qlen = 300, bitscore = 55, pident = 99.1
  ))
  other <- c("# Fields: query id, subject id, a, b, c, d", tabbed("a c 1 2 3 4"))
  expect_refusal(read_lines(c(blast, other)), "Line 8 declares other columns")
  diamond <- c(
    "# Fields: Query ID, Query length, Subject ID, Expected value",
    tabbed("x 90 * -1", "a 80 b 1e-20")
  )
  expect_equal(graph_of(read_lines(diamond)), "x-x:0 a-b:20")
  mmseqs <- tabbed("query target fident alnlen evalue bits", "a b 0.9 40 1.2E-09 60")
  expect_equal(graph_of(read_lines(mmseqs)), "a-b:60")
  expect_equal(graph_of(read_lines(mmseqs, score = "bitscore_per_length")), "a-b:1.5")
  declared <- c("qseqid", "qlen", "sseqid", "bitscore")
  expect_equal(graph_of(read_lines(tabbed("a 300 b 55"), columns = declared)), "a-b:55")
})

test_that("a query without hits is a lone node", {
  unaligned <- paste(c("x", "*", rep(-1, 10)), collapse = "\t")
  edges <- read_lines(c(rep(unaligned, 150), hits), score = "evalue")
  expect_equal(graph_of(edges[150:151, ]), "x-x:0 q1-s1:200")
  expect_true("x" %in% groups_of(mcl(edges)))
})

test_that("only twelve columns that fit are taken for BLAST's", {
  expect_refusal(read_lines(paste0(hits, "\t250")), "no names.*`columns`")
  expect_refusal(read_lines(sub("(\\S+)\t(\\S+)$", "\\2\t\\1", hits)), "no names.*`columns`")
  expect_refusal(read_lines(sub("\t[39]\t", "\t999\t", hits)), "no names.*`columns`")
})

test_that("a damaged hit is an error with its line, whatever the file is called", {
  damaged <- c(
    sub("\t\\S+$", "", hits[1]), sub("\\S+$", "", hits[1]), substring(hits[1], 7), "q",
    paste0(hits[1], hits[2]), sub("\t200", "\t2x0", hits[1]), sub("0[.]0", "-1", hits[1])
  )
  for (extension in c(".m8", ".abc", ".tsv", ".txt")) {
    for (line in damaged) {
      expect_refusal(read_lines(c(hits, line), extension), "Line 4 ")
      expect_refusal(read_lines(c(hits[1], line, hits), extension), "Line 2 ")
    }
    expect_refusal(read_lines(c(damaged[3], hits), extension), "Line 1 ")
  }
})
