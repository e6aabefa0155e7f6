# The numbers in a heatmap's cells. Their size is set when they are drawn, so that they fit on any
# device.

number_layer <- function(pixels, rows, columns, shades, digits) {
  value <- pixels$value
  pixels$label <- cell_labels(value, pixels$panel %||% integer(length(value)), digits)
  position <- shades$position(replace(value, is.na(value), 0))
  ink <- ink_on(grDevices::colorRamp(shades$ramp, space = "Lab")(position))
  ink[which(round(value, digits) == 0 & abs(value) < shades$limits[2] / 50)] <- "grey40"

  # A digit is at most 0.64 of the font size wide.
  room <- c(columns$n * (0.64 * max(nchar(pixels$label)) + 0.3), rows$n * 1.4)
  ggplot2::layer(
    fitted_text_geom(room), "identity", pixels, ggplot2::aes(label = .data$label), "identity",
    params = list(colour = ink)
  )
}

cell_labels <- function(value, panel, digits) {
  has_fractions <- panel %in% panel[which(value != round(value))]
  labels <- sprintf("%.*f", ifelse(has_fractions, as.integer(digits), 0L), value)
  huge <- which(abs(value) >= 1e7)
  labels[huge] <- sprintf("%.1e", value[huge])
  replace(labels, value %in% 0, "0")
}

# `room` is the width and height that a panel needs, in font sizes.
fitted_text_geom <- function(room) {
  draw_panel <- function(data, panel_params, coord) {
    text <- ggplot2::GeomText$draw_panel(data, panel_params, coord)
    grid::gTree(text = text, room = room, cl = "flowblocks_numbers")
  }
  ggplot2::ggproto(NULL, ggplot2::GeomText, draw_panel = draw_panel)
}

#' @exportS3Method grid::makeContent
makeContent.flowblocks_numbers <- function(x) { # nolint: object_name_linter, object_length_linter.
  whole <- grid::unit(1, "npc")
  panel <- c(grid::convertWidth(whole, "pt", TRUE), grid::convertHeight(whole, "pt", TRUE))
  font <- grid::gpar(fontsize = min(11, max(min(panel / x$room), 1)))
  grid::setChildren(x, grid::gList(grid::editGrob(x$text, gp = font)))
}
