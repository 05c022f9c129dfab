# shellcheck shell=bash
# Installs what ./dev needs with apt, and names it for dnf and pacman. packages.txt is the list.

package_list=$(dirname "${BASH_SOURCE[0]}")/packages.txt
package_manager="apt-get"
for manager in pacman dnf apt-get; do
    if command -v "$manager" >/dev/null; then
        package_manager=$manager
    fi
done

# The prefix of a command that needs root.
as_root=(env)
if [[ $EUID -ne 0 ]]; then
    as_root=(sudo env)
fi

is_installed() {
    case $package_manager in
    apt-get) [[ $(dpkg-query -Wf '${db:Status-Status}' "$1") == installed* ]] ;;
    dnf) rpm --query "$1" ;;
    pacman) pacman --query "$1" ;;
    esac
}

# is_present KIND NAME PACKAGE. Of names joined by |, any one will do.
is_present() {
    local name
    while read -rd '|' name; do
        case $1 in
        command) PATH=$PATH:/usr/sbin command -v "$name" ;;
        header) cc -E -x c - <<<"#include <$name>" ;;
        library) pkg-config --exists "$name" ;;
        python) /usr/bin/python3 -c "import importlib.util as u; assert u.find_spec('$name')" ;;
        file) compgen -G "$name" ;;
        package) is_installed "$3" ;;
        # A codec is either linked into libheif or a plug-in with a package of its own.
        heif) is_installed "$3" || ldd "$(pkg-config --variable=libdir libheif)/libheif.so" | grep "lib$name" ;;
        esac >/dev/null 2>&1 && return
    done <<<"$2|"
    return 1
}

# missing_packages JOB...: prints this system's name for each package that those jobs lack.
missing_packages() {
    local job kind name apt dnf pacman package
    while read -r job kind name apt dnf pacman; do
        case $package_manager in
        apt-get) package=$apt ;;
        dnf) package=$dnf ;;
        pacman) package=$pacman ;;
        esac
        if [[ " $* " == *" $job "* && $package != - ]] && ! is_present "$kind" "$name" "$package"; then
            echo "$package"
        fi
    done < <(grep '^[a-z]' "$package_list") | sort -u
}

# offered_by_apt PACKAGE...: prints those that this release has, and of alternatives the first.
offered_by_apt() {
    local offered alternatives package
    offered=$(tr '|' ' ' <<<"$*" | xargs apt-cache -o APT::Cmd::Pattern-Only=true show 2>/dev/null) || true
    for alternatives in "$@"; do
        for package in ${alternatives//|/ }; do
            if grep -qxF "Package: $package" <<<"$offered"; then
                echo "$package"
                break
            fi
        done
    done
}

# install_with_apt PACKAGE...: passes over those that this release does not have.
install_with_apt() {
    local packages apt=("${as_root[@]}" DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0)
    # With no lists at all, as in a new container, apt cannot tell yet what the release has.
    if [[ $(apt-get indextargets) && ! $(offered_by_apt "$@") ]]; then
        return
    fi
    # One unreachable source need not stop the rest.
    "${apt[@]}" update || true
    mapfile -t packages < <(offered_by_apt "$@")
    echo "dev: installing ${packages[*]}" >&2
    "${apt[@]}" install -y --no-install-recommends "${packages[@]}"
} </dev/null >/dev/null

# require JOB...: exits if the job `core` still lacks something. Whatever else is missing only leaves
# a part out of the build, which says so.
require() {
    local packages
    local -A install=([apt-get]='apt-get install' [dnf]='dnf install' [pacman]='pacman -S --needed')
    mapfile -t packages < <(missing_packages "$@")
    if [[ ${#packages[@]} -eq 0 ]]; then
        return
    fi
    if ! { command -v apt-get && command -v "${as_root[0]}"; } >/dev/null ||
        ! install_with_apt "${packages[@]}"; then
        echo "dev: to install what is missing, run as root: ${install[$package_manager]} ${packages[*]%%|*}" >&2
    fi
    if [[ " $* " == *" core "* && $(missing_packages core) ]]; then
        echo "dev: blurd cannot be built without $(missing_packages core | xargs)" >&2
        exit 1
    fi
}

# require_npm FOLDER NAME@VERSION...
require_npm() {
    local package
    if ! command -v npm >/dev/null; then
        return
    fi
    for package in "${@:2}"; do
        if [[ ! -d $1/node_modules/${package%@*} ]]; then
            npm install --prefix "$1" --no-save --ignore-scripts --no-audit --no-fund --loglevel error \
                "${@:2}" >/dev/null
        fi
    done
}
