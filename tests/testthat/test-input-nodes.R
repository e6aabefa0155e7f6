test_that("a data frame's fit lines up with igraph's graph of it", {
  set.seed(1)
  edges <- igraph::as_data_frame(igraph::make_graph("Zachary"))
  for (x in list(edges, edges[2:1], edges[sample(78), ])) {
    graph <- igraph::graph_from_data_frame(x, directed = FALSE)
    for (fit in list(mcl(x), mcl_sweep(x, 2)$fits[[1]], irm_gibbs(x, 20, 20, 1), irm_vb(x))) {
      expect_equal(fit$names, igraph::V(graph)$name)
      expect_equal(igraph::modularity(graph, igraph::membership(fit)), fit$modularity)
    }
  }
  expect_equal(mcl(edges)$modularity, 0.36, tolerance = 0.001)
})

test_that("the order of the nodes changes neither ties, flows nor the written file", {
  set.seed(2)
  for (trial in 1:20) {
    ring <- igraph::as_data_frame(igraph::make_ring(sample(5:13, 1), circular = trial %% 2 == 0))
    edges <- data.frame(lapply(ring[sample(nrow(ring)), ], function(end) letters[end]))
    as_they_appear <- unique(c(t(edges)))
    graph <- igraph::graph_from_data_frame(edges, FALSE, as_they_appear)
    fits <- lapply(list(graph, edges), mcl, overlap = "keep", keep = "limit")
    fits[[3]] <- mcl(edges, overlap = "keep", keep = "limit", nodes = sample(as_they_appear))
    written <- lapply(fits, function(fit) {
      path <- tempfile()
      write_clusters(fit, path)
      readLines(path)
    })
    for (at in 2:3) {
      expect_equal(augment(fits[[at]], graph), augment(fits[[1]], graph))
      expect_equal(fits[[at]]$limit[as_they_appear, as_they_appear], fits[[1]]$limit)
      expect_equal(written[[at]], written[[1]])
    }
  }
})

test_that("`nodes` sets the order, and keeps nodes without edges", {
  nodes <- c("z", letters[6:1])
  graph <- igraph::graph_from_data_frame(triangle_edges, FALSE)
  for (x in list(triangle_edges, graph, igraph::as_adjacency_matrix(graph))) {
    fit <- mcl(x, nodes = nodes)
    expect_equal(fit$membership, stats::setNames(rep(3:1, c(1, 3, 3)), nodes))
    expect_equal(partition_scores(x, fit, nodes = nodes)$modularity, 5 / 14)
  }
  expect_equal(mcl_sweep(triangle_edges, 2, nodes = data.frame(nodes, 1))$fits[[1]]$names, nodes)
  expect_equal(irm_gibbs(triangle_edges, 4, 4, 1, nodes = nodes)$names, nodes)
  expect_equal(irm_vb(triangle_edges, nodes = nodes)$names, nodes)
  whole <- igraph::graph_from_data_frame(triangle_edges, FALSE, nodes)
  labels <- c(1, 1, 2, 2, 3, 3, 3)
  expect_equal(irm_log_joint(triangle_edges, labels, nodes = nodes), irm_log_joint(whole, labels))
  expect_equal(mcl(path_edges[0, ], nodes = 1:2)$membership, c("1" = 1, "2" = 2))

  sides <- list(rows = c("b", "a", "q"), columns = c("y", "x"))
  fit <- irm_gibbs(edges_of("a-x b-x"), 4, 4, 1, two_mode = TRUE, nodes = sides)
  expect_equal(list(rows = names(fit$rows), columns = names(fit$columns)), sides)
})

test_that("names match in the forms that igraph and other systems give them", {
  edges <- data.frame(from = c(3, 1e5), to = c(4, 2))
  graph <- igraph::set_vertex_attr(igraph::graph_from_data_frame(edges), "node", value = 7)
  for (nodes in list(igraph::V(graph), igraph::V(graph)$name)) {
    expect_equal(mcl(edges, nodes = nodes)$names, c("3", "100000", "4", "2"))
  }
  expect_equal(as.integer(augment(mcl(edges), graph)$.cluster), c(1, 2, 1, 2))
  fit <- mcl(read_lines("e\u0301 b"), nodes = c("b", "e\u0301"))
  expect_false(is.na(augment(fit, data.frame(node = "e\u0301"))$.cluster))
})

test_that("`nodes` that do not fit the graph are refused", {
  expect_refusal(mcl(path_edges, nodes = letters[1:4]), "lacks 1 node .*\"e\"", "argument")
  expect_refusal(mcl(path_edges, nodes = c(letters, "a")), "\"a\" twice", "argument")
  expect_refusal(mcl(path_edges, nodes = c(letters, NA)), "place 27", "argument")
  expect_refusal(mcl(unname(roads), nodes = 1:7), "distinct names", "argument")
  expect_refusal(irm_vb(path_edges, two_mode = TRUE, nodes = letters), "by type", "argument")
})

test_that("a vertex type of 0 and 1 makes two modes, as in igraph", {
  graph <- igraph::make_graph(c(1, 4, 2, 4, 2, 5, 3, 6), directed = FALSE)
  for (type in list(0:1, c(0, 1), c(FALSE, TRUE), c("FALSE", "TRUE"))) {
    typed <- igraph::set_vertex_attr(graph, "type", value = rep(type, each = 3))
    expect_equal(as_network(typed, two_mode = TRUE)[c("n", "n_to")], list(n = 3, n_to = 3))
  }
})
