#!/bin/bash
# Regenerates the R wrappers, NAMESPACE, the help pages and the crates' credits. With --check it
# does so in a copy, and fails if the copy then differs.
set -euo pipefail

root=$PWD
generate() (
  Rscript tools/credits.R > "$1/inst/COPYRIGHTS"
  cd "$1/src"
  R CMD cargo run --quiet --manifest-path "$root/src/rust/Cargo.toml" --bin document
  cd ..
  Rscript "$root/tools/document.R"
)

if [ "${1-}" != --check ]; then
  generate .
  exit
fi

copy=out/document
rm -rf $copy
mkdir -p $copy/src
cp -R DESCRIPTION NAMESPACE R data inst man $copy
generate $copy
for path in NAMESPACE R inst man; do
  diff -ru $path $copy/$path || { echo "$path is stale: run make document." && exit 1; }
done
