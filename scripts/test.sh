#!/usr/bin/env bash
# Builds, and runs the tests on every JDK that it finds: test.sh [--all-jdks] [--thorough] [PYTEST_OPTION]...
# The first also fetches the other JDKs, and the tools that some tests take as their truth. Both together also emulate AArch64.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

groups=(test)
while [[ ${1:-} == --all-jdks || ${1:-} == --thorough ]]; do
  if [[ $1 == --thorough ]]; then export JSTK_THOROUGH=1; else groups+=(jdks tools package); fi
  shift
done
emulates=false
[[ ${groups[*]} != *jdks* || ! ${JSTK_THOROUGH:-} || $MULTIARCH == aarch64* ]] || emulates=true groups+=(aarch64)
prepare "${groups[@]}"
build -DJSTK_TESTS=ON -DJSTK_WERROR=ON "-DJSTK_SANITIZE_ALL=${JSTK_THOROUGH:-OFF}"
if $emulates; then build_for_aarch64 jstk jstk_{probe,harness,describe_instructions,agent,c_client,plugin_a,plugin_b}; fi
# A unity build hides missing includes. Nothing of this build is run, so it need not be optimised.
[[ ! ${JSTK_THOROUGH:-} ]] || JSTK_BUILD=$JSTK_BUILD/apart build -DJSTK_TESTS=ON -DJSTK_WERROR=ON -DCMAKE_UNITY_BUILD=OFF -DCMAKE_BUILD_TYPE=None
cd "$PROJECT"
alone=()
[[ ! ${JSTK_THOROUGH:-} || $# != 0 ]] || alone=(java-tests/emulated/test_aarch64.py::test_on_a_whole_machine)
# Many tests mostly wait.
"$PYTHON" -m pytest -q -rf -n "$(($(nproc) * 3 / 2))" "${alone[@]/#/--deselect=}" "$@"
# The emulated machine, and the incidents that are slow, need the processors to themselves.
if ((${#alone[@]} != 0)); then
  "$PYTHON" -m pytest -q -rf "${alone[@]}"
  "$PYTHON" java-tests/incidents/score.py
fi
