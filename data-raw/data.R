# Builds data/. Run it from the package's root: Rscript data-raw/data.R

streets <- rbind(
  c(1, 2), c(1, 3), c(1, 4), c(2, 3), c(2, 4), c(3, 4), c(2, 5), c(5, 6), c(5, 7), c(6, 7)
)
roads <- matrix(0, 7, 7, dimnames = list(1:7, 1:7))
roads[rbind(streets, streets[, 2:1])] <- 1
save(roads, file = "data/roads.rda", compress = "xz", version = 2)

arcs <- utils::read.delim("data-raw/tutorial120.edges.tsv")
nodes <- utils::read.delim("data-raw/tutorial120.labels.tsv")
adjacency <- matrix(0, nrow(nodes), nrow(nodes))
adjacency[cbind(arcs$from, arcs$to)] <- 1
tutorial120 <- list(adjacency = adjacency, labels = nodes$label[order(nodes$node)])
save(tutorial120, file = "data/tutorial120.rda", compress = "xz", version = 2)
