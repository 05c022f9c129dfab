#!/usr/bin/env bash
# Runs as a service of the emulated machine, with blurd's packages unpacked in its /usr.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND"; journalctl --no-pager -n 40' ERR
cd /tmp
cp /usr/share/doc/blurd/docs/images/sample.png in.png

property() {
    systemctl show --value --property "$1" blurd.service
}

as_member() {
    setpriv --reuid 1000 --regid blurd --clear-groups "$@"
}

render_on() {
    as_member blurctl --socket /run/blurd.sock --timeout 300 info | grep "backend: *$1"
    as_member blurctl --socket /run/blurd.sock apply in.png "$1.png" motion:length=9,angle=30
}

systemd-sysusers blurd.conf
chgrp render /dev/dri/renderD*
chmod 660 /dev/dri/renderD*
systemd-analyze security --offline=true --threshold=20 /usr/lib/systemd/system/blurd.service | tail -n 1

mkdir -p /etc/systemd/system/blurd.service.d
printf '[Service]\nMemoryMax=1G\nCPUQuota=100%%\nTimeoutStartSec=300\n' >/etc/systemd/system/blurd.service.d/test.conf
systemctl daemon-reload
systemctl start blurd.socket
[[ $(stat -c '%a %G' /run/blurd.sock) == '660 blurd' && $(property MainPID) == 0 ]]
(setpriv --reuid 1001 --regid 1001 --clear-groups blurctl --socket /run/blurd.sock info 2>&1 || true) | grep 'Permission denied'

render_on cpu
blurctl info | grep ', 1 thread$'
grep -- '^-c 255 NoNewPrivs:.0$' /run/nvidia-modprobe.log
blurctl stats | grep '^limits.memory  *768$'
[[ $(property ActiveState) == active && $(property WatchdogTimestampMonotonic) != 0 ]]

# The GPU opens under the service's own device policy and credentials.
pid=$(property MainPID)
read -r uid gid groups < <(awk '/^Uid|^Gid/ { printf "%s ", $2 } /^Groups/ { $1 = ""; print }' "/proc/$pid/status")
(
    echo "$BASHPID" >/sys/fs/cgroup/system.slice/blurd.service/cgroup.procs
    nsenter --target "$pid" --mount setpriv --reuid "$uid" --regid "$gid" --groups "${groups// /,}" \
        sh -c 'exec 3<>/dev/dri/renderD128'
)

printf 'ExecStart=\nExecStart=blurd --backend gles --shaders fragment\nWatchdogSec=300\nEnvironment=GALLIVM_PERF=nopt\n' >>/etc/systemd/system/blurd.service.d/test.conf
systemctl daemon-reload
kill -KILL "$pid"
until [[ $(property MainPID) != "$pid" ]]; do sleep 0.2; done
render_on gles
blurctl compare cpu.png gles.png --min-psnr 45
journalctl --sync
journalctl --no-pager BLURD_EVENT=ready | grep 'with the gles backend'

systemctl start blurd-http.service
curl -sSf --retry 60 --retry-all-errors --retry-delay 1 --data-binary @in.png -o http.png \
    'http://127.0.0.1:8470/v1/render?effect=motion:length=9,angle=30' 2>/dev/null
cmp http.png gles.png
systemctl stop blurd-http.service blurd.service
[[ -S /run/blurd.sock ]]
systemctl stop blurd.socket
rm /run/blurd.sock

# As in a bare container.
# shellcheck disable=SC2016
unshare --mount sh -c 'for folder in / /usr /tmp /run /dev/shm; do mount -o remount,bind,ro $folder; done
    exec setpriv --reuid 54321 --regid 54321 --clear-groups env -i __EGL_VENDOR_LIBRARY_FILENAMES=/none \
        /usr/bin/blurctl apply in.png - motion:length=9,angle=30' | cmp - cpu.png
echo "systemd: all is well"
