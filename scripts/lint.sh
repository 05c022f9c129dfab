#!/usr/bin/env bash
# lint.sh BUILD-FOLDER checks everything. lint.sh --format rewrites the C files instead.
set -euo pipefail
shopt -s globstar nullglob
cd "$(dirname "$0")/.."

sources=({client,daemon,proto,tests}/**/*.{c,cpp})
headers=({client,daemon,proto,tests}/**/*.h)

if [[ $1 == --format ]]; then
    exec clang-format -i "${sources[@]}" "${headers[@]}"
fi

clang-format --dry-run --Werror "${sources[@]}" "${headers[@]}"
shellcheck -x dev .ci/run tests/vm/run scripts/*.sh
scripts/check-shaders.sh
printf '%s\0' "${sources[@]}" | xargs -0 -n4 -P"$(nproc)" clang-tidy --quiet -p "$1" 2>&1 |
    sed '/ warnings\{0,1\} generated\.$/d'
echo "lint: ${#sources[@]} source files are clean"
