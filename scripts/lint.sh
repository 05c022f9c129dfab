#!/usr/bin/env bash
# lint.sh BUILD-FOLDER checks everything. lint.sh --format rewrites the C files instead.
set -euo pipefail
shopt -s globstar nullglob
cd "$(dirname "$0")/.."

sources=({client,daemon,proto,tests}/**/*.{c,cpp})
headers=({client,daemon,proto,shaders,tests}/**/*.h)

if [[ $1 == --format ]]; then
    exec clang-format -i "${sources[@]}" "${headers[@]}"
fi

clang-format --dry-run --Werror "${sources[@]}" "${headers[@]}"
shellcheck -x dev .ci/run tests/arm/run tests/{files,manual}/*.sh tests/vm/{run,boot-systemd,*.sh} scripts/*.sh packaging/{blurctl.bash,blurd/*}
scripts/check-shaders.sh
flake8 --max-line-length 120 scripts client tests
/usr/bin/python3 -m mypy --config-file client/python/pyproject.toml --cache-dir "$1/mypy" client/python/blurd
"$1"/npm-lint/node_modules/.bin/oxlint --deny-warnings client/programs/page tests
"$1"/npm-lint/node_modules/.bin/tsc --noEmit --allowJs --checkJs --strict --target es2023 --module es2022 client/programs/page/*.js
scripts/tidy.sh "$1" "${sources[@]}"
echo "lint: clean"
