#!/bin/bash
# Makes each named target, going on after a failure, and adds up the results.
#
# A target that runs cargo test or testthat counts as the tests that they report. Any other counts
# as one, and so does a failure that no test reports. Logs and counts are kept in out/steps/.
set -uo pipefail

# Prints "PASSED FAILED SKIPPED" for a log and the exit status of its target.
count() {
  awk -v status="$2" '
    /^test result: / { passed += $4; failed += $6; skipped += $8; reported = 1 }
    /^testthat: /    { passed += $2; failed += $4; skipped += $6; reported = 1 }
    END {
      if (status == 0 && !reported) passed = 1
      if (status != 0 && failed == 0) failed = 1
      print passed + 0, failed + 0, skipped + 0
    }' "$1"
}

mkdir -p out/steps
counts=()
for step in "$@"; do
  echo "==> $step"
  SECONDS=0
  make "$step" 2>&1 | tee "out/steps/$step.log"
  status=$?
  echo "$step $(count "out/steps/$step.log" $status) $SECONDS" > "out/steps/$step.count"
  counts+=("out/steps/$step.count")
done
awk -f tools/total.awk "${counts[@]}"
