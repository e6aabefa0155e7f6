# CRAN's MCL and Python's markov_clustering beside mcl() and the mcl program, at inflation 2 on one
# thread, each from the edge file with its own defaults.
#
#   Rscript bench/mcl-peers.R [graph ...]
#
# `make bench` installs both peers under out/.

source("bench/mcl-tools.R")

patience <- 60
graphs <- commandArgs(trailingOnly = TRUE)
if (length(graphs) == 0) graphs <- c("yeast-gavin", "wormnet", "bioplex2")

peers <- list(
  cran_mcl = c("out/conda/r-mcl/bin/Rscript", "bench/peer-cran-mcl.R"),
  markov_clustering = c("out/python/bin/python", "bench/peer_markov_clustering.py")
)

# A peer prints its seconds last, and writes one cluster on each line.
run_peer <- function(command, path) {
  output <- tempfile()
  if (!file.exists(command[1])) {
    message("Skipping ", command[2], ": ", command[1], " is not installed.")
    return(list(seconds = NA))
  }
  printed <- suppressWarnings(system2(
    command[1], shQuote(c(command[2], path, output)),
    stdout = TRUE, env = c("OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"), timeout = patience
  ))
  status <- attr(printed, "status")
  if (is.null(status)) {
    return(list(seconds = as.double(rev(printed)[1]), membership = read_membership(output)))
  }
  message(command[2], if (status == 124) " ran out of time." else " failed.")
  list(seconds = NA)
}

results <- do.call(rbind, lapply(graphs, function(graph) {
  path <- graph_file(graph)
  if (is.null(path)) {
    return(NULL)
  }
  runs <- list(flowblocks = run_flowblocks(path, 2), mcl = run_reference(path, 2))
  runs <- c(runs, lapply(peers, run_peer, path))
  seconds <- vapply(runs, function(run) run$seconds, numeric(1))
  moved <- vapply(runs, function(run) {
    if (is.na(run$seconds)) NA_real_ else percent_moved(runs$mcl$membership, run$membership)
  }, numeric(1))
  ratio <- seconds / seconds[1]
  data.frame(graph, tool = names(runs), seconds, ratio, percent_moved = moved)
}))
print(results, digits = 3, row.names = FALSE)
