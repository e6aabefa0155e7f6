# Tabulates lines of "STEP PASSED FAILED SKIPPED SECONDS", and fails if any step did.
BEGIN {
  row = "%-16s %7s %7s %8s %8s\n"
  printf "\n" row, "step", "passed", "failed", "skipped", "seconds"
}
{
  printf row, $1, $2, $3, $4, $5
  passed += $2
  failed += $3
}
END {
  printf "\n%d passed, %d failed\n", passed, failed
  exit failed > 0
}
