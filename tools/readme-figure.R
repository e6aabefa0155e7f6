# Draws the README's picture. Run it from the package's root, with the package and pngquant
# installed: Rscript tools/readme-figure.R

library(flowblocks)
library(ggplot2)
set.seed(1)

sizes <- c(20, 18, 16, 15, 14)
graph <- igraph::sample_sbm(sum(sizes), 0.012 + diag(0.55, length(sizes)), sizes)
place <- igraph::layout_with_kk(graph)
ends <- igraph::as_edgelist(graph)
nodes <- data.frame(x = place[, 1], y = place[, 2], cluster = factor(mcl(graph)$membership))
edges <- data.frame(nodes[ends[, 1], 1:2], xend = nodes$x[ends[, 2]], yend = nodes$y[ends[, 2]])
network <- ggplot(nodes, aes(x, y)) +
  geom_segment(aes(xend = xend, yend = yend), edges, colour = "grey70", linewidth = 0.3) +
  geom_point(aes(fill = cluster), shape = 21, size = 2.8, colour = "white") +
  scale_fill_manual(values = unname(palette.colors()[c(6, 2, 4, 8, 3, 7, 5, 9)]))

pictures <- list(
  "Groups found by mcl()" = network,
  "A shuffled adjacency matrix" = plot_matrix(tutorial120$adjacency),
  "The same, sorted by irm_gibbs()" = autoplot(irm_gibbs(tutorial120$adjacency))
)
bare <- theme_void() + theme(
  aspect.ratio = 1, legend.position = "none", plot.margin = margin(4, 8, 6, 8),
  plot.title = element_text(size = 11, hjust = 0.5, margin = margin(b = 6))
)

dir.create("man/figures", showWarnings = FALSE)
path <- "man/figures/README-clusters.png"
png(path, width = 1200, height = 425, res = 130, antialias = "gray")
for (i in seq_along(pictures)) {
  third <- grid::viewport(x = (i - 0.5) / 3, width = 1 / 3)
  print(pictures[[i]] + ggtitle(names(pictures)[i]) + bare, vp = third)
}
invisible(dev.off())

# A palette cuts the size by more than half, and the picture is installed with the package.
system2("pngquant", c("--nofs --speed 1 --force --ext .png", path))
