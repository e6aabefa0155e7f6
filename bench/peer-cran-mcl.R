# Clusters an edge file with CRAN's MCL, and prints the seconds taken. See mcl-peers.R.

paths <- commandArgs(trailingOnly = TRUE)
invisible(loadNamespace("MCL"))

elapsed <- system.time({
  edges <- utils::read.delim(paths[1], header = FALSE, colClasses = "character")
  nodes <- unique(c(edges[[1]], edges[[2]]))
  adjacency <- matrix(0, length(nodes), length(nodes))
  weight <- if (ncol(edges) > 2) as.double(edges[[3]]) else 1
  adjacency[cbind(match(edges[[1]], nodes), match(edges[[2]], nodes))] <- weight
  fit <- MCL::mcl(pmax(adjacency, t(adjacency)), addLoops = TRUE, allow1 = TRUE)
})
writeLines(tapply(nodes, fit$Cluster, paste, collapse = "\t"), paths[2])
cat(elapsed[["elapsed"]], "\n")
