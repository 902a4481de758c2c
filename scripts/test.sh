#!/usr/bin/env bash
# Builds, and runs the tests on every JDK that it finds: test.sh [--all-jdks] [PYTEST_OPTION]...
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

groups=(test)
if [[ ${1:-} == --all-jdks ]]; then
  groups+=(jdks tools)
  shift
fi
prepare "${groups[@]}"
build -DJSTK_TESTS=ON -DJSTK_WERROR=ON
cd "$PROJECT"
exec "$PYTHON" -m pytest -q -rfs -n "$(nproc)" "$@"
