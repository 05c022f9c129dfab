#!/usr/bin/env bash
# debian.sh RELEASE ARGS...: as root, runs ./dev ARGS on a copy of the checkout, in a chroot of that
# Debian release. The system and its builds stay in build-debian/RELEASE; delete that to start bare.
# $DEBIAN_MIRROR, if it is set, is where the packages come from.
set -euo pipefail
checkout=$(dirname "$(dirname "$(readlink -f "$0")")")
if [[ $# -lt 2 || ! $1 =~ ^[a-z]+$ ]]; then
    echo "usage: ./dev in RELEASE ARGS..., such as ./dev in trixie test" >&2
    exit 2
fi
system=$checkout/build-debian/$1

if [[ ! -d $system ]]; then
    echo "dev: installing a bare Debian $1 in $system" >&2
    rm -rf --one-file-system "$system.partial"
    mkdir -p "$system.partial"
    # A throwaway system needs neither manuals nor safety from power cuts, and starts no service.
    # It does without the updates' indexes, which expire within days in a caching mirror.
    # shellcheck disable=SC2016
    mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
        --aptopt='Acquire::Languages "none"' \
        --setup-hook='sed -i "/-security \|-updates /d" "$1/etc/apt/sources.list"' \
        --customize-hook='printf "#!/bin/sh\nexit 101\n" | install /dev/stdin "$1/usr/local/sbin/policy-rc.d"' \
        "$1" "$system.partial" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
    ln -s ../local/sbin/policy-rc.d "$system.partial/usr/sbin/"
    mv "$system.partial" "$system"
fi

mkdir -p "$system"/src/blurd
rsync --archive --delete --exclude={'/build','/build-*','/.git'} "$checkout/" "$system/src/blurd"
cp --dereference --remove-destination /etc/{hosts,resolv.conf} "$system/etc/"
# npm has to trust whatever this machine does.
if [[ -f /etc/ssl/certs/ca-certificates.crt ]]; then
    cp /etc/ssl/certs/ca-certificates.crt "$system/etc/outer-certificates.crt"
fi

enter() {
    mount --types proc proc "$system/proc"
    for folder in dev sys; do
        mount --rbind "/$folder" "$system/$folder"
    done
    if [[ -d $checkout/../shared ]]; then
        mount --mkdir --bind --read-only "$checkout/../shared" "$system/src/shared"
    fi
    exec chroot "$system" env --ignore-environment --chdir=/src/blurd HOME=/root LANG=C.UTF-8 \
        PATH=/usr/sbin:/usr/bin ${CC:+"CC=$CC"} NODE_EXTRA_CA_CERTS=/etc/outer-certificates.crt ./dev "$@"
}
export -f enter
export system checkout
# The mounts go away with the command.
exec unshare --mount bash -ec 'enter "$@"' enter "${@:2}"
