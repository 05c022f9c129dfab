# shellcheck shell=bash
# Completes blurctl. Commands and options come from its help, and effects from the daemon.

# _blurctl_offer TYPED CANDIDATE...: those that start with it, less what bash takes for earlier words.
_blurctl_offer() {
    local typed=$1 candidate
    local kept=${typed%"${typed##*["$COMP_WORDBREAKS"]}"}
    for candidate in "${@:2}"; do
        if [[ $candidate == "$typed"* ]]; then
            COMPREPLY+=("${candidate#"$kept"}")
        fi
    done
}

_blurctl_effect() {
    local typed=$2 effect key choices choice files candidates=()
    local before=${typed%"${typed##*[:,]}"}
    while read -r effect key choices; do
        if [[ $typed != *:* ]]; then
            candidates+=("$effect:")
        elif [[ $typed != "$effect:"* ]]; then
            continue
        elif [[ $typed != "$before$key="* ]]; then
            candidates+=("$before$key=")
        elif [[ $choices == FILE ]]; then
            mapfile -t files < <(compgen -f -- "${typed#"$before$key="}")
            candidates+=("${files[@]/#/"$before$key="}")
        else
            for choice in $choices; do
                candidates+=("$before$key=$choice")
            done
        fi
    done < <("$1" effects --keys 2>/dev/null)
    mapfile -t candidates < <(printf '%s\n' "${candidates[@]}" | sort -u | grep .)
    _blurctl_offer "$typed" "${candidates[@]}"
    if [[ ${#COMPREPLY[@]} -gt 0 ]]; then
        compopt -o nospace 2>/dev/null
    fi
}

_blurctl() {
    local line=${COMP_LINE:0:COMP_POINT} words word command='' operands=0 candidates
    local typed=${line##*[[:space:]]}
    read -ra words <<<"${line%"$typed"}"
    local previous=''
    for word in "${words[@]:1}"; do
        if [[ $word == -?* || $previous =~ ^--(socket|backend|timeout|edge|format|quality|background|size|type|fps|frames|clock|start|duration|audio|pixels|colour|input|codec|shutter)$ ]]; then
            :
        elif [[ $command ]]; then
            operands=$((operands + 1))
        else
            command=$word
        fi
        previous=$word
    done

    local option=''
    if [[ $typed == --*=* ]]; then
        previous=${typed%%=*}
        option=$previous=
    fi

    COMPREPLY=()
    case $previous in
    --backend) candidates=(auto gles cpu) ;;
    --edge) candidates=(clamp mirror wrap transparent) ;;
    --format) candidates=(png jpeg webp avif jxl gif tiff exr pfm ppm pgm pam) ;;
    --type | --placeholder) candidates=(blurhash thumbhash) ;;
    --socket | --to | --input | --out-dir | --diff) return ;;
    *)
        if [[ $typed == -* ]]; then
            mapfile -t candidates < <("$1" ${command:+"$command"} --help | grep -oE -- '--[a-z-]+' | sort -u)
        elif [[ ! $command ]]; then
            mapfile -t candidates < <("$1" --help | sed -n 's/^  \([a-z]\{1,\}\)  .*/\1/p')
        elif [[ $command == effects ]]; then
            mapfile -t candidates < <("$1" effects --keys 2>/dev/null | cut -d' ' -f1 | uniq)
        else
            case $command:$operands:$line in
            apply:[01]:* | sequence:[01]:* | video:[01]:* | variants:0:* | placeholder:0:*) ;;
            apply:* | sequence:* | video:* | variants:* | placeholder:* | bench:* | stream:* | batch:*' -- '*) _blurctl_effect "$1" "$typed" ;;
            esac
            return 0
        fi
        ;;
    esac
    _blurctl_offer "$typed" "${candidates[@]/#/$option}"
}

complete -o default -F _blurctl blurctl
