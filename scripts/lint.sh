#!/usr/bin/env bash
# Runs the linters. The compilers' warnings, javac's too, are errors in scripts/test.sh.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

prepare test lint
cd "$PROJECT"
git ls-files -z '*.h' '*.c' '*.cpp' | xargs -0 clang-format --dry-run -Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck -x
"$PYTHON" -m flake8

# One file a folder, so that the libraries' headers are parsed once for each.
cmake -S . -B "$JSTK_BUILD" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DJSTK_TESTS=ON >/dev/null
jq -r '.[].file' "$JSTK_BUILD/compile_commands.json" |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy --quiet --config-file=.clang-tidy -p "$JSTK_BUILD" 2> >(grep -v 'warnings\? generated' >&2)
echo "The linters found nothing."
