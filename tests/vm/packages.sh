#!/usr/bin/env bash
# packages.sh BUILD-FOLDER: builds the Debian packages, and runs them under systemd.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
if ! command -v dpkg-deb >/dev/null; then
    echo "skipped: this is no Debian"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cpack --config "$1/CPackConfig.cmake" -B "$work" >"$work/log" 2>&1 || cat "$work/log"
cd "$work"

packages=(./*.deb)
[[ ${#packages[@]} == 9 && $(dpkg-deb --field blurd-codec_*.deb Depends) == *libvips* ]]
for package in blurd_*.deb libblurd0_*.deb; do
    if dpkg-deb --field "$package" Depends | grep -E 'vips|microhttpd|libavcodec'; then
        exit 1
    fi
done
apt-get -qq --simulate install ./*.deb >/dev/null
for package in blurd libblurd0 libblurd-dev blurd-codec blurd-http; do
    dpkg-deb --extract "$package"_*.deb root
done
"$here/../manual/links.py" root/usr/share/doc/blurd
# It stands in for NVIDIA's helper, and notes whether it could have gained privileges.
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "$* $(grep NoNewPrivs /proc/self/status)" >>/run/nvidia-modprobe.log\n' >root/usr/bin/nvidia-modprobe
chmod +x root/usr/bin/nvidia-modprobe
chmod -R a+rX "$work"
sed -i "s|^ExecStart=|&$work/root/usr/bin/|" root/usr/lib/systemd/user/blurd.service
XDG_RUNTIME_DIR=$work systemd-analyze --user verify --man=no root/usr/lib/systemd/user/*
"$here/run" --systemd "$work/root/usr" "$here/systemd.sh"
