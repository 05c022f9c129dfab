# shellcheck shell=bash disable=SC2154
# Builds for ./dev, which sets $root. An optional part that does not compile is left out, and tried
# again by the next build.

# Prints the optional parts that the last build in this folder left out because they did not compile.
broken_parts() {
    sed -n 's/^BLURD_BROKEN:STRING=//p' "$1/CMakeCache.txt" 2>/dev/null || true
}

has_other_compiler() {
    [[ ${CC:-} && $CC != $(cat "$1/compiler.txt" 2>/dev/null) ]]
}

# Whether the compiler has changed, or a part's packages have come or gone, since FOLDER was configured.
is_outdated() {
    has_other_compiler "$1" || ! missing_packages build kwin | cmp --quiet - "$1/missing.txt"
}

# configure FOLDER [CMAKE-OPTION...]. CMake would keep the compiler that it first found.
configure() {
    if has_other_compiler "$1"; then
        rm -rf "$1"/{CMakeCache.txt,CMakeFiles}
        echo "$CC" >"$1/compiler.txt"
    fi
    local command=(cmake -S "$root" -B "$1" -G Ninja -DBLURD_BROKEN=)
    missing_packages build kwin >"$1/missing.txt"
    # KWin's package is CMake code from elsewhere, whose errors end the whole configuration.
    "${command[@]}" "${@:2}" >"$1/configure.log" 2>&1 ||
        { mv "$1"/{configure,KWIN}.log && "${command[@]}" "${@:2}" -DBLURD_BROKEN=KWIN; }
}

# leave_out_broken FOLDER: after a failed build. Fails unless the fault is in optional parts alone.
leave_out_broken() {
    local part parts broken=
    cmake --build "$1" --target blurd blurctl >/dev/null || return
    read -ra parts <"$1/parts.txt"
    for part in "${parts[@]}"; do
        # Each is left out at once, so that a later part that uses it, as the man pages do, stays in.
        if ! cmake --build "$1" --target "part-$part" >"$1/$part.log" 2>&1; then
            broken=$(broken_parts "$1")
            cmake "$1" -DBLURD_BROKEN="${broken:+$broken;}$part" || return
        fi
    done
    [[ $(broken_parts "$1") ]]
}

# build FOLDER TARGETS [CMAKE-OPTION... | --reconfigure]. One runs at a time. It prints its log only if
# it fails, and for the main folder what was left out, unless it had nothing to do.
build() {
    local name=$1 folder=$root/$1 targets options=("${@:3}") reconfigure=
    read -ra targets <<<"$2"
    if [[ ${3:-} == --reconfigure ]]; then
        options=()
    fi
    mkdir -p "$folder"
    (
        flock 9
        if [[ ! -f $folder/build.ninja ]]; then
            echo "dev: building in $folder" >&2
        fi
        if [[ ! -f $folder/build.ninja || $# -gt 2 || $(broken_parts "$folder") ]] || is_outdated "$folder"; then
            reconfigure=1
        fi
        if ! {
            if [[ $reconfigure ]]; then
                configure "$folder" "${options[@]}"
            fi && {
                cmake --build "$folder" --target "${targets[@]}" ||
                    { leave_out_broken "$folder" && cmake --build "$folder" --target "${targets[@]}"; }
            }
        } >"$folder/dev.log" 2>&1; then
            cat "$folder/dev.log" >&2
            # Options that cannot be met, such as tests without cmocka, must not stop the next build.
            if grep -q '^-- Configuring incomplete' "$folder/dev.log"; then
                rm -f "$folder"/{CMakeCache.txt,build.ninja}
            fi
            exit 1
        fi
        if [[ $name == build && $reconfigure || $(broken_parts "$folder") ]]; then
            cat "$folder/left-out.txt" >&2
        fi
    ) 9>"$folder/dev.lock" </dev/null
}

# fail_if_broken FOLDER: for the checks, which must not pass while a part does not compile.
fail_if_broken() {
    local part parts
    IFS=';' read -ra parts <<<"$(broken_parts "$root/$1")"
    for part in "${parts[@]}"; do
        cat "$root/$1/$part.log" >&2
    done
    if [[ ${#parts[@]} -gt 0 ]]; then
        cat "$root/$1/left-out.txt" >&2
        exit 1
    fi
}
