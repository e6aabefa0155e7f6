name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Every test and linter, and the tarball that the next job checks. The help pages must match the
  # roxygen2 of Debian 12.
  test:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    env:
      LANG: C.UTF-8
    steps:
      - uses: actions/checkout@v4
      - run: make test
      - run: make dist
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: out/flowblocks_*.tar.gz

  cran:
    needs: test
    name: ${{ matrix.os }}, R ${{ matrix.r }}, Rust ${{ matrix.rust }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, r: "4.2", rust: "1.84" }
          - { os: ubuntu-latest, r: devel, rust: stable }
          - { os: ubuntu-24.04-arm, r: release, rust: stable }
          - { os: macos-latest, r: release, rust: stable }
          - { os: windows-latest, r: release, rust: stable-x86_64-pc-windows-gnu }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tarball
          path: out
      - run: rustup default ${{ matrix.rust }}
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::rcmdcheck
      - name: R CMD check --as-cran
        shell: Rscript {0}
        run: |
          tarball <- Sys.glob("out/flowblocks_*.tar.gz")
          rcmdcheck::rcmdcheck(tarball, args = c("--as-cran", "--no-manual"), error_on = "warning")
