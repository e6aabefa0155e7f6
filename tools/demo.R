# Clusters the edge list named by DEMO_FILE, or else two graphs that R ships, with both methods.
library(flowblocks)
options(rlang_backtrace_on_error = "none")

# Prints a call, its value and the time that it took.
demonstrate <- function(call) {
  cat("\n> ", deparse1(call), "\n", sep = "")
  seconds <- system.time(fit <- eval(call, globalenv()), gcFirst = FALSE)[["elapsed"]]
  print(fit)
  cat(sprintf("(%.2f seconds)\n", seconds))
}

set.seed(1)
path <- Sys.getenv("DEMO_FILE")
if (nzchar(path)) {
  edges <- read_edges(path)
  cat(nrow(edges), " edges from ", path, "\n", sep = "")
  demonstrate(quote(mcl(edges)))
  demonstrate(quote(irm_gibbs(edges)))
} else {
  data("USCounties", package = "Matrix")
  cat("USCounties: the counties of the United States, linked where they touch\n")
  demonstrate(quote(mcl(USCounties, inflation = 1.4)))
  karate <- igraph::make_graph("Zachary")
  cat("\nkarate: friendships in a club that split in two, between its members 1 and 34\n")
  demonstrate(quote(irm_gibbs(karate, model = "degree_corrected")))
}
