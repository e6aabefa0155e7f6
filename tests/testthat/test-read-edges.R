clean <- data.frame(
  from = c("007", "NA", "Zo\u00eb"), to = c("NA", "100%s", "{x}"), weight = c(1.5, 2, 1200.25)
)
rows <- function(sep, weight = clean$weight) paste(clean$from, clean$to, weight, sep = sep)
commas <- c("1,5", "2", "1200,25")

test_that("ordinary variants give the clean file's edges", {
  variants <- list(
    tabs = rows("\t"),
    spaces = paste0(" ", rows("   "), " "),
    csv = rows(","),
    padded = rows(", "),
    header = c("Source,Target,Weight", rows(",")),
    other_header = c("u\tv\tweight", rows("\t")),
    reordered = c("weight,to,from", paste(clean$weight, clean$to, clean$from, sep = ",")),
    weight_first = c("weight,u,v", paste(clean$weight, clean$from, clean$to, sep = ",")),
    quoted = paste0("\"", rows("\",\""), "\""),
    semicolons = c("from;to;weight", rows(";", commas)),
    bare_semicolons = rows(";", commas),
    excel_hint = c("sep=;", rows(";")),
    tabs_and_commas = rows("\t", commas),
    spaces_and_commas = rows(" ", commas),
    thousands = rows(";", c("1,5", "2", "1.200,25")),
    thousands_commas = rows(",", c("1.5", "2", "\"1,200.25\"")),
    exponents = rows("\t", c("15e-1", "2E0", "1.20025e+3")),
    mark = c("\ufefffrom,to,weight", rows(",")),
    comments = c("# a, b, c, d", rows("\t")[1], "#x y 3", rows("\t")[-1]),
    empty_rows = c("", rows(",")[1], " ", ",,", rows(",")[-1], "\"\",\"\",\"\"", ""),
    trailing = paste0(c("from,to,weight", rows(",")), ","),
    title = c("Hits of the second run", rows("\t")),
    short_title = c("My network", rows("\t")),
    title_over_header = c("Yeast network 2024", "from to weight", rows(" ")),
    konect = c("% sym weighted", "% 3 4 4", rows(" ")),
    padded_title = c("My network,,", ",,", "from,to,weight", rows(",")),
    title_with_comma = c("Yeast, 2024", "from,to,weight", rows(",")),
    title_over_spaces = c("Network", "", rows(" ")),
    header_in_comment = c("# Yeast", "#from\tto\tweight", rows("\t")),
    prose_comment = c("# Yeast protein network", rows(" ")),
    pandas = c(",from,to,weight", paste(0:2, rows(","), sep = ",")),
    decomposed = sub("\u00eb", "e\u0308", rows("\t"))
  )
  for (name in names(variants)) {
    for (end in c("\n", "\r\n", "\r")) {
      expect_identical(read_edges(file_of(variants[[name]], end = end)), clean, label = name)
    }
  }
  expect_identical(read_edges(file_of(paste(rows("\t"), collapse = "\n"), end = "")), clean)
  expect_identical(read_lines(rows("\t"), ".gz"), clean)
})

test_that("what R writes is read back", {
  from <- c("a b", "say \"c\"", "d,e;f", "5\" disk", "C:\\dir", "6\"")
  edges <- data.frame(from = from, to = paste(1:6), weight = 1:6 / 4)
  path <- tempfile()
  writers <- list(
    utils::write.csv, utils::write.csv2, utils::write.table,
    function(...) utils::write.table(..., sep = "\t"),
    function(...) utils::write.table(..., qmethod = "double")
  )
  for (write in writers) {
    for (row_names in c(TRUE, FALSE)) {
      write(edges, path, row.names = row_names)
      expect_identical(read_edges(path), edges)
    }
  }
})

test_that("gzip is unpacked, and refused if cut short", {
  edges <- data.frame(from = paste0("a", 1:5000), to = "b")
  path <- gzipped(paste(edges$from, edges$to))
  expect_identical(read_edges(path), edges)
  bytes <- readBin(path, "raw", 1e6)
  expect_identical(nrow(read_edges(file_of(c(bytes, bytes)))), 10000L)
  expect_refusal(read_edges(file_of(bytes[1:3000])), "cut short")
})

test_that("other encodings are read when named, and refused otherwise", {
  for (encoding in c("latin1", "UTF-16")) {
    text <- paste0(rows("\t"), "\n", collapse = "")
    path <- file_of(iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]])
    expect_identical(read_edges(path, encoding = encoding), clean)
    expect_refusal(read_edges(path), "Line [13] is not UTF-8")
  }
  expect_refusal(read_lines(rows("\t"), encoding = "ASCII"), "Line 3 is not ASCII")
})

test_that("the first row is a header only by the rule", {
  first <- function(...) read_lines(...)$from[1]
  expect_equal(first(c("from,to", "a,b")), "a")
  expect_equal(first(c("protein1 protein2", "P1 P2")), "P1")
  expect_equal(first(c("x,y", "1,2", "2,3")), "1")
  expect_equal(first(c("x,y,z", "a,b,1")), "a")
  expect_equal(first(c("x,y", "a,b")), "x")
  expect_equal(first("x,y"), "x")
  expect_equal(first(c("x,1", "2,3")), "x")
  expect_equal(first(c("NA,007", "1,2")), "NA")
  expect_equal(first(c("x,y,NA", "a,b,1")), "x")
  expect_equal(first(c("gene1,gene2", "gene2,gene3")), "gene1")
  expect_equal(first(c("source,target,5", "a,b,1")), "source")
  expect_equal(first(c("x,y", paste0(1:200, ",0"), "a,b")), "x")
  expect_equal(first(c("x,y", "a,b"), header = TRUE), "a")
  expect_equal(first(c("x,y", "a,b"), ends = c("y", "x")), "b")
  expect_equal(first(c("from,to", "a,b"), header = FALSE), "from")
  expect_equal(first(c("# note", "x,y", "a,b"), skip = 2), "a")
  expect_equal(first(c("#x,y", "a,b"), comments = FALSE), "#x")
})

test_that("names may hold what separates fields elsewhere", {
  expect_equal(read_lines(c("sp|P1|A b, c\tx;y", "d\te"))$from, c("sp|P1|A b, c", "d"))
  expect_equal(read_lines(c("a;x,b;y,1", "c;x,d;y,2"))$to, c("b;y", "d;y"))
  expect_equal(read_lines(c("New York,San Jose", "San Jose,El Paso"))$to, c("San Jose", "El Paso"))
  expect_equal(read_lines(c("\"a\tb#1", "c\td\""), ".abc")$from, c("\"a", "c"))
  expect_equal(read_lines("a|b|2", sep = "|")$weight, 2)
})

test_that("the label format lets each line differ, however far down", {
  many <- paste0("a", 1:30000, "\tb")
  edges <- read_lines(c(many[1:15000], "c d 2", "e\tf\t3\tmore\tfields", many[-(1:15000)]), ".abc")
  expect_equal(edges$weight, c(rep(1, 15000), 2, 3, rep(1, 15000)))
  expect_equal(edges$to[15001:15002], c("d", "f"))
  expect_equal(read_lines(c("a b", "b c 2", "c d NA"), ".abc")$weight, c(1, 2, NA))
  mixed <- c("\"\u00c5 e\" \u0105", rep(" a  b ", 100), "c d\te")
  edges <- read_lines(mixed, format = "abc", quote = TRUE)
  expect_equal(unique(edges$from), c("\u00c5 e", "a", "c d"))
  expect_refusal(read_lines(c("a b", "", "c", "d e"), ".abc"), "Line 3 has 1 field")
  expect_named(read_lines(c("a b", "#c d", "e f"), ".abc"), c("from", "to"))
  expect_equal(read_lines(c("a b 3", "", "c d"), ".abc")$weight, c(3, 1))
  expect_equal(read_lines("a;size=1 b;size=3 0.5", ".abc")$to, "b;size=3")
  expect_refusal(read_lines("A -> B:0.4", ".abc"), "Line 1 .*B:0.4")
})

test_that("other columns stay, and score picks among them", {
  lines <- c("id,from,to,kind,year,code,cost", "1,a,b,x,2020,007,0.5", "2,b,c,y,2021,8,")
  expect_equal(read_lines(lines, score = "cost"), data.frame(
    from = c("a", "b"), to = c("b", "c"), weight = c(0.5, NA), id = 1:2, kind = c("x", "y"),
    year = 2020:2021, code = c("007", "8"), cost = c(0.5, NA)
  ))
  expect_equal(read_lines(lines, score = 5)$weight, c(2020, 2021))
  expect_named(read_lines(lines, score = NA), c("from", "to"))
  expect_named(read_lines(c("from,to,trips", "a,b,2")), c("from", "to", "trips"))
  expect_equal(read_lines("a pp b", columns = c("from", "kind", "to"))$to, "b")
  expect_refusal(read_lines(lines, score = "price"), "no such column", "argument")
})

test_that("a decimal mark is settled by any row, however far down", {
  many <- rep("a\tb\t1,234", 20000)
  expect_equal(unique(read_lines(c(many, "b\tc\t0,5"))$weight), c(1.234, 0.5))
  expect_equal(unique(read_lines(c(many, "b\tc\t0.5"))$weight), c(1234, 0.5))
})

test_that("several files are one table, if their columns agree", {
  paths <- c(file_of(c("from,to,n", "a,b,1")), file_of(raw()), gzipped(c("from\tto\tn", "b\tc\t2")))
  expect_equal(read_edges(paths), data.frame(from = c("a", "b"), to = c("b", "c"), n = 1:2))
  expect_refusal(read_edges(c(paths, file_of("c d"))), "Its columns are \"from\" and \"to\", but")
  labels <- c(file_of("a b", ".abc"), file_of("b c 2", ".abc"))
  expect_equal(graph_of(read_edges(labels)), "a-b b-c:2")
  damaged <- file_of(c("from,to,n", "c,d,1", "d"))
  expect_refusal(read_edges(c(paths, damaged)), paste0(basename(damaged), ".*Line 3"))
})

test_that("R's own encoding option does not touch a file", {
  skip_if_not_installed("withr")
  path <- file_of(c("Zo\u00eb,a", "a,b"))
  withr::local_options(encoding = "latin1")
  expect_equal(read_edges(path)$from[1], "Zo\u00eb")
})

test_that("a doubtful file is refused with the cause and the line", {
  top <- c("# note", "from,to,weight", "", "a,b,1")
  long <- c(top, rep("a,b,1", 30000))
  expect_refusal(read_lines(c(top, "b,c,high")), "Line 5 .*high.*not a number")
  expect_refusal(read_lines(c(top, "b,c,#DIV/0!")), "Line 5 .*not a number")
  expect_refusal(read_lines(c(top, "b,c,1,5")), "Line 5 has 4 fields")
  expect_refusal(read_lines(c(long[1:15000], "b,c,1,5", long[-(1:4)])), "Line 15001 has 4 fields")
  expect_refusal(read_lines(c(long, "b,c,x")), "Line 30005 .*not a number")
  expect_refusal(read_lines(c(top, "Total,,1")), "Line 5 lacks")
  expect_refusal(read_lines(c(top, "\"b,c,1", "c,d,1", "d\",e,1")), "Line 5 has a quote")
  expect_refusal(read_lines(c(long, "\"b,c,1", "c,d,1")), "Line 30005 has a quote")
  expect_refusal(read_lines(c("a\tb\t1,234", "b\tc\t2")), "Line 1 .*decimals or thousands")
  expect_refusal(read_lines(c("a;b;7", "b;c;1.234")), "Line 2 .*decimals or thousands")
  expect_refusal(read_lines(c("a;b;1.5", "b;c;2,5")), "Line 2 .*decimal mark")
  for (weight in c("1.5x", "high", "\uff12")) {
    expect_refusal(read_lines(c(paste0("a,b,", weight), "b,c,2")), "Line 1 .*not a number")
  }
  expect_refusal(read_lines(c("My network", "", "a b 2")), "Line 1 has 2 fields")
  expect_refusal(read_lines(c("a,c", "from,to", "a,b")), "Line 1 could be a title")
  expect_refusal(read_lines(c("a b 1", "b\tc\t2", "c\td\t2")), "Line 1 could be a title")
  for (extension in c(".txt", ".tsv", ".m8", "")) {
    expect_refusal(read_lines(c("a\tb\t1", "b\tc\t2", "c\td"), extension), "Line 3 has 2 fields")
  }
  expect_refusal(read_lines(c("from,to", "a,b", "from,to")), "Line 3 repeats the header")
  expect_refusal(read_lines(c("from,to", "a,b,1", "b,c,2")), "Line 1 has one name too few")
  expect_refusal(read_lines(c("from to", "1 2 0.5", "2 3 0.7", "3 1 0.9")), "a matrix")
  expect_refusal(read_lines(c("from to", "2 1 5", "1 3 7")), "one name too few")
  expect_refusal(read_lines(c("author1,author2", "a,b", "c,d")), "a header or an edge")
  expect_refusal(read_lines(c("# from to distance", "a\tb\t9")), "distance")
  expect_refusal(read_lines(c("score", "\"x\"\t1,5", "\"\t% bip\t\"x\""), ".csv"), "Line")
  expect_refusal(read_lines(c("a", "b")), "one field")
  expect_equal(read_lines("a\tb\t1,234", dec = ",")$weight, 1.234)
  expect_equal(read_lines("a\tb\t1,234", dec = ".")$weight, 1234)
})

test_that("other formats are not taken for edge lists", {
  expect_refusal(read_edges(mci_file("0 1 $")), "read_mci")
  expect_refusal(read_lines(c("%%MatrixMarket matrix", "3 3 1", "1 2 5")), "readMM")
  expect_refusal(read_lines(c("*Vertices 2", "1 a", "2 b")), "read_graph")
  expect_refusal(read_lines(c(",a,b", "a,0,1", "b,1,0")), "a matrix")
})

test_that("empty files have no edges, and bad arguments are named", {
  none <- data.frame(from = character(), to = character())
  expect_identical(read_edges(file_of(raw())), none)
  expect_identical(read_lines(c("# nothing", "from,to")), none)
  expect_refusal(read_edges("no {such} 100%s"), "no \\{such\\} 100%s.*no such file")
  expect_refusal(read_edges(tempdir()), "folder")
  expect_refusal(read_edges(1), "path", "argument")
  expect_refusal(read_edges(), "path", "argument")
  expect_refusal(read_lines("a b", header = NA), "header", "argument")
  expect_refusal(read_lines("a b", encoding = "none"), "encoding", "argument")
})

test_that("random awkward names survive quoting", {
  set.seed(1)
  pieces <- c("a", "7", ",", ";", "\t", " ", "\"", "\\", "#", "'", "|", "\u6771")
  name <- function(i) paste0("n", paste(sample(pieces, 2, replace = TRUE), collapse = ""), "z")
  for (trial in 1:150) {
    n <- sample(c(1:4, 120), 1)
    edges <- data.frame(from = vapply(1:n, name, ""), to = vapply(1:n, name, ""), weight = 1:n / 2)
    sep <- sample(c(",", ";", "\t"), 1)
    field <- function(text) {
      needed <- grepl(paste0("[\"", sep, "]"), text) | trial %% 2 == 0
      ifelse(needed, paste0("\"", gsub("\"", "\"\"", text), "\""), text)
    }
    lines <- paste(field(edges$from), field(edges$to), edges$weight, sep = sep)
    expect_identical(read_lines(lines, sep = sep), edges, label = lines[1])
  }
})

test_that("ids before the ends do not become weights", {
  for (lines in list(c("id,from,to", "7,a,b", "100000,b,c"), c("from,id,to", "a,7,b", "b,1e5,c"))) {
    edges <- read_lines(lines)
    expect_equal(edges$id, c(7, 1e5))
    expect_null(as_network(edges)$weight)
  }
})

test_that("NetworkX's weights are not dropped", {
  expect_refusal(read_lines(c("a b {'weight': 2}", "b c {'weight': 3}")), "no names")
  expect_refusal(read_lines(c("a,b,{'weight': 2}", "b,c,{'weight': 3}")), "Line 1 .*not a number")
  expect_null(as_network(read_lines(c("a b {}", "b c {}")))$weight)
})

test_that("mangled files give edges or our own error", {
  set.seed(7)
  seeds <- list(
    rows("\t"), c("Title", "from;to;weight", rows(";", commas)), c("% bip", "1 1", "2 1"),
    c("#node1\tnode2\tcombined_score", rows("\t")), paste0("\"", rows("\" \""), "\""),
    c("# Fields: query id, subject id, evalue", rows("\t")), c(",a,b", "a,0,1", "b,1,0"),
    rep(paste(c("q", "s", 90, 200, 3, 0, 1, 200, 1, 200, 1e-9, 400), collapse = "\t"), 3)
  )
  pieces <- c(charToRaw("\t\t,;  \"\"\\#%*\n\n\r.-e01{}"), as.raw(c(0, 0xc3, 0xef, 0x1f, 0x8b)))
  trials <- if (nzchar(Sys.getenv("FLOWBLOCKS_THOROUGH"))) 20000 else 300
  outcomes <- replicate(trials, {
    bytes <- charToRaw(enc2utf8(paste0(sample(seeds, 1)[[1]], "\n", collapse = "")))
    for (edit in seq_len(sample.int(5, 1))) {
      at <- sample.int(length(bytes), 1)
      tail <- bytes[-seq_len(at + stats::rpois(1, sample(c(0.5, 8), 1)))]
      bytes <- c(bytes[seq_len(at - 1)], sample(pieces, sample.int(2, 1)), tail)
    }
    path <- file_of(bytes, sample(c(".txt", ".txt", ".abc", ".sif"), 1))
    edges <- tryCatch(read_edges(path), flowblocks_error = function(error) NULL)
    unlink(path)
    if (is.null(edges)) "refused" else if (all(nzchar(c(edges$from, edges$to)))) "read" else "bad"
  })
  expect_setequal(outcomes, c("read", "refused"))
})
