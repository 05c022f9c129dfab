#!/usr/bin/env bash
# Compiles every shader with glslangValidator, joined as daemon/gles/programs.c joins them, under
# enough settings of the switches to reach each branch.
set -euo pipefail
cd "$(dirname "$0")/.."

joined=$(mktemp)
trap 'rm "$joined"' EXIT

# check STAGE SWITCH=VALUE... -- FILE...
check() {
    local stage=$1 header=$'#version 300 es\n#define COMPUTE 0'
    if [[ $stage == comp ]]; then
        header=$'#version 310 es\n#define COMPUTE 1\n#define GROUP_SIDE 8'
    fi
    header+=$'\n#extension GL_GOOGLE_include_directive : require'
    set -- ALPHA_{STRAIGHT=0,PREMULTIPLIED=1,OPAQUE=2} SAMPLE_{UNORM8=1,UNORM10=2,UNORM16=3,HALF=4} "${@:2}"
    while [[ $1 != -- ]]; do
        header+=$'\n'"#define ${1/=/ }"
        shift
    done
    shift
    cat <(echo "$header") "$@" >"$joined"
    if ! glslangValidator --quiet -l -Ishaders -S "$stage" "$joined"; then
        printf '%s\n' "in $*, after:" "$header" >&2
        exit 1
    fi
}

glslangValidator --quiet shaders/fullscreen.vert tests/bench/*.frag >/dev/null
stages=(frag comp)
for pass in shaders/*.glsl; do
    grep -q '^vec4 shade(' "$pass" || continue
    for i in {0..11}; do
        format=rgba8
        ((i < 6 || i == 11)) || format=rgba16ui
        check "${stages[i / 3 % 2]}" IN_FORMAT="$i" OUT_FORMAT=$((i == 1 ? 2 : i)) \
            IN_NATIVE=$((i / 11)) OUT_NATIVE=$((i / 11)) IN_ALPHA=$((i % 3)) \
            OUT_ALPHA=$((i % 3)) IN_LINEAR=$((i / 6)) OUT_LINEAR=$((i / 6)) \
            UNROLLED_TAPS=$((i % 3)) TWO_INPUTS=$((i % 2)) FADES=$((i % 4)) MIX_MODE=$((i % 7)) \
            STEP=$((i % 4)) EDGE_{CLAMP=0,MIRROR=1,WRAP=2,TRANSPARENT=3} TRANSFER_{SRGB=0,LINEAR=1,HLG=3,BT709=4} IN_TYPE=$((i % 4)) TYPE_VECTORS=2 TARGET_FORMAT=$format BY_HAND=$((i % 2)) HALF_TARGET=$((i == 0)) MAX_TAPS=256 TABLE_WIDTH=1024 -- shaders/{common,stored}.glsl "$pass" shaders/output.glsl
    done
done

# check_step FOLDER NAME NUMBER: its shader has the step's name, or else asks whether it is that step.
check_step() {
    local name=${2#*_} file
    for file in "$1/${name,,}".{comp,glsl} $(grep -lw "STEP == $2" "$1"/*.{comp,glsl}) ''; do
        [[ -e $file ]] && grep -Eq '^(void run|vec4 shade)\(' "$file" && break
    done
    [[ $file ]] || { echo "no shader in $1 does $2" >&2; exit 1; }
    local switches=(STEP="$3" OUT_{NATIVE,FORMAT,ALPHA,LINEAR}"=0" EDGE_{CLAMP=0,MIRROR=1,WRAP=2,TRANSPARENT=3})
    local files=(shaders/{common,stored}.glsl "$file") format=rgba16f halves=1
    grep -q '^#define WORDS' "$file" && format=rgba32ui halves=0
    for on in 0 1; do
        if [[ $file == *.comp ]]; then
            check comp "${switches[@]}" {BY_HAND,ALL_MAPPED}=$on HALF_TARGET=$halves TARGET_FORMAT=$format -- "${files[@]}"
        else
            check "${stages[on]}" "${switches[@]}" {BY_HAND,ALL_MAPPED,HALF_TARGET}=$on TARGET_FORMAT=$format -- "${files[@]}" shaders/output.glsl
        fi
    done
}

for layout in shaders/*/layout.h; do
    while read -r _ name number _; do
        check_step "${layout%/*}" "$name" "$number"
    done < <(sed '/The roles of/q' "$layout" | grep '^#define' | grep -v 'only on the CPU')
done
