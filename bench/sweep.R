# From a file of 2 million edges to cluster files at four inflations: one mcl_sweep() against four
# runs of the mcl program, each on one thread. Ours is timed as a whole Rscript process.
#
#   Rscript bench/sweep.R [nodes edges]

source("bench/mcl-tools.R")

size <- as.numeric(commandArgs(trailingOnly = TRUE))
if (length(size) == 0) size <- c(30000, 2e6)
inflation <- c(1.4, 2, 4, 6)
stopifnot("The mcl program is not installed." = nzchar(Sys.which("mcl")))

# Seconds on the clock, and of CPU.
time_program <- function(program, ...) {
  used <- system.time(status <- system2(program, shQuote(c(...)), stdout = FALSE, stderr = FALSE))
  stopifnot(status == 0)
  c(elapsed = used[["elapsed"]], cpu = used[["user.child"]] + used[["sys.child"]])
}

set.seed(1)
edges <- protein_families(size[1], size[2])
edge_file <- write_abc(edges)
outputs <- data.frame(ours = tempfile(rep("ours", 4)), mcl = tempfile(rep("mcl", 4)))

job <- tempfile(fileext = ".R")
writeLines(deparse(bquote({
  library(flowblocks)
  sweep <- mcl_sweep(read_edges(.(edge_file), threads = 1), .(inflation), threads = 1)
  Map(write_clusters, sweep$fits, .(outputs$ours))
})), job)
ours <- time_program(file.path(R.home("bin"), "Rscript"), job)
reference <- mapply(function(value, output) {
  time_program("mcl", edge_file, "--abc", "-I", value, "-o", output)
}, inflation, outputs$mcl)

moved <- mapply(function(a, b) {
  percent_moved(read_membership(a), read_membership(b))
}, outputs$ours, outputs$mcl, USE.NAMES = FALSE)

cat(nrow(edges), "edges\n\n")
print(data.frame(inflation, mcl_seconds = reference["elapsed", ], percent_moved = moved))
cat("\n")
total <- rowSums(reference)
print(round(rbind(mcl = total, flowblocks = ours, ratio = total / ours), 2))
