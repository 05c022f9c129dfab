#!/usr/bin/env bash
# tidy.sh BUILD-FOLDER FILE...: runs clang-tidy on those files, whose paths start at the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
shift

sources=() tests=() unbuilt=()
for file in "$@"; do
    # The fuzzers and the sanitizers' helpers have builds of their own, and get their flags below.
    if [[ ! $file =~ ^tests/(fuzz|sanitizer)/ ]] && ! grep -qF "\"$PWD/$file\"" "$build/compile_commands.json"; then
        unbuilt+=("$file")
    elif [[ $file == tests/* ]]; then
        tests+=("$file")
    else
        sources+=("$file")
    fi
done

tidy() {
    xargs -r -n2 -P"$(nproc)" clang-tidy --quiet -p "$build" "$@" 2>&1 | sed '/ warnings\{0,1\} generated\.$/d'
}
tidy --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=30000} <<<"${sources[*]}"
# Following every path through the tests' assertions would double the time.
tidy --checks='-clang-analyzer-*' --extra-arg=-I"$PWD"/{client,client/programs,client/plugins,client/include,daemon,tests} \
    --extra-arg=-I"$build"/proto <<<"${tests[*]}"
echo "tidy: $((${#sources[@]} + ${#tests[@]})) files are clean${unbuilt[*]:+; this system does not build ${unbuilt[*]}}"
