options(flowblocks.threads = 2L)
