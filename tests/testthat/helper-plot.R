# Draws a plot on no device, and fails on any warning or message.
expect_draws <- function(picture) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  testthat::expect_silent(print(picture))
}

# The values of a heatmap, laid out as they are drawn.
drawn_matrix <- function(picture, panel = NULL) {
  pixels <- picture$data
  if (!is.null(panel)) pixels <- pixels[pixels$panel == panel, ]
  unname(tapply(pixels$value, pixels[c("row", "column")], sum))
}

# The computed data of the layers that use `geom`, such as "GeomText".
layers_of <- function(picture, geom) {
  uses <- vapply(picture$layers, function(layer) inherits(layer$geom, geom), logical(1))
  ggplot2::ggplot_build(picture)$data[uses]
}

axis_labels <- function(picture, axis) {
  unlist(ggplot2::ggplot_build(picture)$layout$panel_params[[1]][[axis]]$get_labels())
}
