options(flowblocks.threads = 2L, cli.progress_show_after = Inf)
