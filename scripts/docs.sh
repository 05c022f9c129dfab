#!/usr/bin/env bash
# Remakes what docs/ takes from the product. The built programs have to be in $PATH.
set -euo pipefail
cd "$(dirname "$0")/../docs"

{
    sed '/^## /,$d' effects.md
    blurctl --backend cpu effects --markdown
} >effects.md.new
mv effects.md.new effects.md

{
    sed '/^## png/,$d' files.md
    blurctl --backend cpu formats --markdown
} >files.md.new
mv files.md.new files.md

awk -f ../scripts/chart.awk performance.md >images/speed.svg

cd images
blurd-draw
show() {
    blurctl --backend cpu apply sample.png "$1.jpg" "${@:2}"
}
show motion motion:length=40,angle=30
show zoom zoom:amount=0.2,x=0.7,y=0.44
show spin spin:angle=10,x=0.26,y=0.22
show gaussian gaussian:sigma=8
show linear --linear motion:length=40,angle=30
show lens-disc --linear lens:radius=9
show lens-blades --linear lens:radius=9,blades=6,highlights=0.8

images=$PWD
scene=$(mktemp -d)
trap 'rm -r "$scene"' EXIT
cd "$scene"
"$images"/../../scripts/looks.sh "$images"
if [[ ${RENDERS:-} ]]; then
    # The folder that scenes.py rendered into.
    render=$RENDERS/courtyard
    blurctl --backend cpu apply "$render/f0010.exr" blurd.png \
        "velocity:engine=blender,shutter=0.5,previous=$render/f0009.exr,next=$render/f0011.exr"
    for picture in sharp:"$render/f0010.png" blurd:blurd.png {vector-blur,truth}; do
        [[ $picture == *:* ]] || picture+=:$render/$picture.png
        blurctl --backend cpu apply "${picture#*:}" "$images/render-${picture%%:*}.jpg" --format jpeg:quality=92
        echo "${picture%%:*}: $(blurctl --backend cpu compare --min-psnr 0 "${picture#*:}" "$render/truth.png")"
    done
    render=$RENDERS/avenue
    blurctl --backend cpu apply "$render/f0010.png" "$images/video-before.jpg"
    blurctl --backend cpu apply --linear "$render/f0010.png" "$images/video-after.jpg" \
        "velocity:shutter=0.5,phase=-0.5,previous=$render/f0009.png,next=$render/f0011.png"
    render=$RENDERS/garden
    blurctl --backend cpu apply "$render/f0010.png" "$images/lens-sharp.jpg"
    blurctl --backend cpu apply "$render/f0010.exr" "$images/lens-blurd.jpg" "lens:$(<"$render/lens.txt")"
    blurctl --backend cpu apply "$render/truth.png" "$images/lens-truth.jpg"
fi

SCREENSHOTS=$scene "$(dirname "$(command -v blurctl)")/../tests/test-page"
blurctl --backend cpu apply light.png "$images/page.jpg"

export XDG_RUNTIME_DIR=$scene WAYLAND_DISPLAY=wayland-0
blurd --backend cpu &
WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_HEADLESS_OUTPUTS=1 blur-compositor 500 &
for picture in sample.png zoom.jpg; do
    sleep 1
    weston-image "$images/$picture" &
done
sleep 1
grim capture.png
blurctl apply capture.png "$images/compositor.jpg"
jobs -p | xargs kill
