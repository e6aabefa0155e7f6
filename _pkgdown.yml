# Build with `make site`.
destination: out/site

template:
  bootstrap: 5

navbar:
  structure:
    left: [intro, reference, articles, performance, migrating, news]
  components:
    performance:
      text: Performance
      href: performance.html
    migrating:
      text: Migrating
      href: migrating.html

# The vignettes pass arguments to this device.
figures:
  dev: grDevices::png

news:
  cran_dates: false

reference:
  - title: Overview
    contents: [flowblocks-package, flowblocks-input, flowblocks-workers]
  - title: Markov clustering
    contents: [mcl, mcl_prune, mcl_sweep, summary.flowblocks_mcl, flow_matrix]
  - title: The infinite relational model
    contents: [starts_with("irm_"), -irm_draws, -irm_diagnostics, update.flowblocks_irm]
  - title: Reading a fitted model
    contents: [irm_draws, block_matrix, starts_with("predict."), soft_membership, irm_diagnostics]
  - title: Files
    contents: [read_edges, read_mci, write_clusters]
  - title: Preparing a graph
    contents: [evalue_weights, mirror_edges, keep_strongest]
  - title: Scores and tables
    contents: [partition_scores, flowblocks-tidiers, starts_with("tidy."), starts_with("group_")]
  - title: Plots
    contents: [matches("plot")]
  - title: Data
    contents: [roads, tutorial120]
