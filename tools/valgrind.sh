#!/bin/bash
# Runs tests of the installed package under valgrind. Fails on a memory error, on a definite leak,
# on a failed test, or if some binding was never called.
#
#   tools/valgrind.sh [FILTER]
#
# Valgrind is some 40 times slower, so by default only a few files run: see valgrind.R.
set -euo pipefail

options="--error-exitcode=1 --leak-check=full --show-leak-kinds=definite"
options+=" --errors-for-leak-kinds=definite --fair-sched=yes"
# Compiling R code would take longer than running it.
R_ENABLE_JIT=0 R -d "valgrind $options" --vanilla --no-echo -f tools/valgrind.R --args "$@"
