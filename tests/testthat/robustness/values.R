# What the cases put in place of an argument.

# No argument takes these.
wrong_types <- list(closure = function(x) x, environment = emptyenv(), call = quote(f(x)))

endless_edges <- structure(
  list(from = seq_len(2e9), to = seq_len(2e9)), class = "data.frame", row.names = c(NA, -2e9L)
)

odd_values <- list(
  null = NULL, na = NA, na_text = NA_character_, text = "100%s {x}", empty = numeric(),
  texts = c("a", "b"), list = list(1, "a"), factor = factor("max"), complex = 1i, raw = as.raw(1),
  date = as.Date("2020-01-01"), table = data.frame(), cell = matrix(2), named = c("{x}" = 2),
  nan = NaN, infinite = Inf, negative = -1, zero = 0, tiny = 5e-324, huge = 1e308,
  largest_integer = .Machine$integer.max, endless = seq_len(2e9), endless_table = endless_edges,
  only_a_class = structure(1, class = c("flowblocks_prune", "flowblocks_irm_relation")),
  graph = graph, fit = fits$mcl, sparse = Matrix::Diagonal(1)
)

odd_names <- c(
  "100%s", "{x}", "\u6771\u4eac", "a\"b'\\", "", strrep("x", 5000), "NA", " ", "a\nb\t", "1e5"
)

ring <- function(names, weight = 1) {
  data.frame(from = names, to = c(names[-1], names[1]), weight = weight)
}

named_matrix <- function(names) {
  matrix(1, length(names), length(names), dimnames = list(names, names))
}

# Each graph with its number of nodes, and of clusters under `mcl()`.
graph_of <- function(x, nodes, clusters = NA) list(x = x, nodes = nodes, clusters = clusters)

odd_graphs <- list(
  no_cells = graph_of(matrix(0, 0, 0), 0, 0),
  no_rows = graph_of(data.frame(from = character(), to = character()), 0, 0),
  no_vertices = graph_of(igraph::make_empty_graph(0), 0, 0),
  no_columns = graph_of(matrix(0, 3, 0), 3),
  one_node = graph_of(matrix(0), 1, 1),
  one_loop = graph_of(data.frame(from = "a", to = "a"), 1, 1),
  no_edges = graph_of(Matrix::Matrix(0, 3, 3), 3, 3),
  zero_weights = graph_of(ring(1:3, 0), 3, 3),
  loops_only = graph_of(Matrix::Diagonal(3), 3, 3),
  one_arc = graph_of(igraph::make_graph(1:2), 2, 1),
  parallel_edges = graph_of(igraph::make_graph(rep(1:2, 5), directed = FALSE), 2, 1),
  all_missing = graph_of(matrix(NA, 3, 3), 3),
  huge_weights = graph_of(ring(1:3, .Machine$double.xmax), 3, 1),
  huge_sum = graph_of(igraph::graph_from_data_frame(ring(c(1, 2, 1, 2), 1e308)), 2),
  huge_counts = graph_of(ring(1:3, 2^53), 3, 1),
  tiny_weights = graph_of(ring(1:3, 5e-324), 3, 1),
  wide_weights = graph_of(ring(1:4, c(1e300, 1e-300)), 4, 2),
  extreme_ids = graph_of(ring(c(-Inf, 1e308, 5e-324)), 3, 1),
  odd_names = graph_of(named_matrix(odd_names), 10, 1),
  odd_name_and_weight = graph_of(ring(odd_names, -1), 10),
  repeated_names = graph_of(named_matrix(c("a", "a", NA)), 3, 1),
  latin1_names = graph_of(ring(c(iconv("\u00e9", "UTF-8", "latin1"), "b", "\u00e9")), 2, 1),
  invalid_text = graph_of(named_matrix(c("a\xff", "b")), 2),
  byte_names = graph_of(named_matrix(`Encoding<-`(c("a\xff", "b"), "bytes")), 2),
  list_names = graph_of(igraph::set_vertex_attr(igraph::make_ring(3), "name", 1:3, list(1:2)), 3)
)

with_slot <- function(x, name, value) {
  attr(x, name) <- value
  x
}

sparse <- Matrix::sparseMatrix(c(1, 2, 3), c(2, 3, 1), x = 1)
triplets <- methods::as(sparse, "TsparseMatrix")

# Every function refuses these.
broken_graphs <- list(
  row_too_large = with_slot(sparse, "i", c(0L, 1L, 1000000L)),
  negative_row = with_slot(sparse, "i", c(0L, 1L, -5L)),
  missing_row = with_slot(sparse, "i", c(0L, 1L, NA)),
  falling_pointers = with_slot(sparse, "p", c(0L, 3L, 1L, 3L)),
  pointer_too_large = with_slot(sparse, "p", c(0L, 1L, 2L, 1000000L)),
  few_pointers = with_slot(sparse, "p", 0L),
  few_values = with_slot(sparse, "x", 1),
  text_values = with_slot(sparse, "x", c("a", "b", "c")),
  no_slot = with_slot(sparse, "p", NULL),
  negative_size = with_slot(sparse, "Dim", c(-3L, 3L)),
  few_names = with_slot(sparse, "Dimnames", list("a", NULL)),
  column_too_large = with_slot(triplets, "j", c(0L, 1L, 1000000L)),
  few_dense_values = with_slot(Matrix::Matrix(1:9 + 0, 3), "x", 1),
  too_many_nodes = with_slot(triplets, "Dim", c(2e9L, 2e9L)),
  too_many_edges = endless_edges,
  not_an_igraph = structure(list(), class = "igraph"),
  ragged_table = structure(list(from = 1:3, to = 1:2), class = "data.frame", row.names = 1:3),
  list_column = data.frame(from = I(list(1, 2:3)), to = 1:2)
)

# The path of every field of a fit, by position. Only the first of many unnamed elements counts.
field_paths <- function(x) {
  if (!is.list(x)) {
    return(list())
  }
  x <- unclass(x)
  places <- if (is.null(names(x))) seq_len(min(length(x), 1)) else seq_along(x)
  unlist(recursive = FALSE, lapply(places, function(at) {
    lapply(c(list(NULL), field_paths(x[[at]])), function(path) {
      c(stats::setNames(at, c(names(x)[at], at)[1]), path)
    })
  }))
}

damage <- function(x, path, how) {
  bare <- unclass(x)
  field <- bare[[path[1]]]
  bare[[path[1]]] <- if (length(path) == 1) how(field) else damage(field, path[-1], how)
  structure(bare, class = oldClass(x))
}

first_is <- function(value) {
  function(field) {
    if (is.factor(field)) {
      return(structure(replace(unclass(field), 1, value), class = "factor"))
    }
    if (is.atomic(field) && length(field) > 0) replace(field, 1, value) else field
  }
}

damages <- list(
  removed = function(field) NULL, text = function(field) "text",
  shortened = function(field) if (isS4(field)) field[-1, ] else utils::head(unclass(field), -1),
  missing = first_is(NA), negative = first_is(-1L), huge = first_is(2e9L)
)
