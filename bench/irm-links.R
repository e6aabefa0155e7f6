# Link prediction with 10% of the links, and as many non-links, hidden: the AUC and CPU seconds of
# each method with its default settings. The data sets are in the folder FLOWBLOCKS_DATA.
#
#   Rscript bench/irm-links.R [cora] [wiki-Vote] [bioplex2] [ca-condmat]

library(flowblocks)
options(flowblocks.threads = 1)

directed <- c(cora = FALSE, "wiki-Vote" = TRUE, bioplex2 = FALSE, "ca-condmat" = FALSE)
chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) == 0) chosen <- names(directed)

# The lowest level of graph-tool's default nested model for a graph, and the seconds that it took.
peer_blocks <- function(graph) {
  files <- tempfile(c("edges", "labels"))
  edges <- data.frame(igraph::as_edgelist(graph) - 1L, weight = 1L)
  data.table::fwrite(edges, files[1], sep = " ", col.names = FALSE)
  flags <- c(igraph::is_directed(graph), "degree_corrected", "nested")
  arguments <- c("bench/irm-peer.py", files, igraph::vcount(graph), flags)
  printed <- system2("/usr/bin/python3", shQuote(arguments), TRUE)
  labels <- scan(files[2], quiet = TRUE)
  list(labels = match(labels, unique(labels)), seconds = as.numeric(sub(" .*", "", printed)))
}

# The expected count under degree-corrected blocks. With `extra` 0 it is the maximum likelihood
# estimate. With more, that is added to each degree and each block, so that no pair scores 0.
block_score <- function(seen, labels, pairs, extra) {
  members <- Matrix::sparseMatrix(seq_along(labels), labels, x = 1)
  links <- as.matrix(Matrix::t(members) %*% seen %*% members) + extra
  share <- function(degree) degree / pmax(stats::ave(degree, labels, FUN = sum), 1e-9)
  share(Matrix::rowSums(seen) + extra)[pairs[, 1]] *
    share(Matrix::colSums(seen) + extra)[pairs[, 2]] *
    links[cbind(labels[pairs[, 1]], labels[pairs[, 2]])]
}

compare_methods <- function(graph) {
  cells <- flowblocks:::cv_cells(flowblocks:::irm_data(graph), 10, igraph::ecount(graph), NULL)
  cells <- cells[cells$fold == 1, ]
  pairs <- cbind(cells$from, cells$to)
  report <- function(method, score, seconds = NULL, labels = NULL) {
    auc <- flowblocks:::weighted_auc(score, cells$value > 0)
    cost <- sprintf("%7.1f s %4d clusters", seconds, max(labels, 0L))
    cat(sprintf("  %-30s AUC %.4f", method, auc), cost, "\n")
  }
  report_fit <- function(method, fitter, ...) {
    used <- system.time(fit <- fitter(graph, ..., missing = pairs, progress = FALSE))
    seconds <- used[["user.self"]] + used[["sys.self"]]
    report(method, predict(fit, pairs, progress = FALSE), seconds, fit$membership)
  }

  training <- igraph::delete_edges(graph, igraph::E(graph, P = t(pairs[cells$value > 0, ])))
  seen <- igraph::as_adjacency_matrix(training)
  report("degree product", Matrix::rowSums(seen)[cells$from] * Matrix::colSums(seen)[cells$to])
  either_way <- 1 * (seen + Matrix::t(seen) > 0)
  report("common neighbours", Matrix::colSums(either_way[, pairs[, 1]] * either_way[, pairs[, 2]]))

  peer <- peer_blocks(training)
  report("graph-tool's blocks", block_score(seen, peer$labels, pairs, 0), peer$seconds, peer$labels)
  report("graph-tool's blocks, smoothed", block_score(seen, peer$labels, pairs, 0.5))

  report_fit("irm_vb()", irm_vb)
  report_fit("irm_gibbs(), degree-corrected", irm_gibbs, model = "degree_corrected")
  report_fit("irm_gibbs(), Bernoulli", irm_gibbs)
}

for (name in chosen) {
  stem <- file.path(Sys.getenv("FLOWBLOCKS_DATA"), "*", name)
  path <- Sys.glob(paste0(stem, c(".edges.tsv*", ".abc.gz")))
  if (length(path) == 0) {
    message("Skipping ", name, ": it is not in the folder FLOWBLOCKS_DATA.")
    next
  }
  ends <- c(t(read_edges(path)[1:2]))
  edges <- if (endsWith(path, ".abc.gz")) match(ends, unique(ends)) else as.integer(ends)
  graph <- igraph::simplify(igraph::make_graph(edges, directed = directed[[name]]))
  cat(sprintf("%s: %d nodes, %d edges\n", name, igraph::vcount(graph), igraph::ecount(graph)))
  set.seed(1)
  compare_methods(graph)
}
