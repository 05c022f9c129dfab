#!/usr/bin/env bash
# docs.sh [PART...]: remakes what docs/ takes from the product, or only the parts that are named.
# The built programs have to be in $PATH.
set -euo pipefail
scripts=$(dirname "$(readlink -f "$0")")
docs=$(dirname "$scripts")/docs
images=$docs/images

# replace_from HEADING PAGE: stdin takes the place of the page from that heading on.
replace_from() {
    {
        sed "/^$1/,\$d" "$docs/$2"
        cat
    } >page.md
    cp page.md "$docs/$2"
}

make_pages() {
    blurctl --backend cpu effects --markdown | "$scripts/gallery.sh" insert >new.md
    replace_from '## Keys of every effect' effects.md <new.md
    blurctl --backend cpu formats --markdown >new.md
    replace_from '## png' files.md <new.md
    awk -f "$scripts/chart.awk" "$docs/performance.md" >"$images/speed.svg"
}

show() {
    blurctl --backend cpu apply "$images/sample.png" "$images/$1.jpg" "${@:2}"
}

make_samples() {
    (cd "$images" && blurd-draw)
    show motion motion:length=40,angle=30
    show linear --linear motion:length=40,angle=30
    show lens-disc --linear lens:radius=9
    show lens-blades --linear lens:radius=9,blades=6,highlights=0.8
}

make_gallery() {
    "$scripts/gallery.sh" draw "$images"
}

make_animation() {
    "$scripts/animation.sh" "$images"
}

make_looks() {
    "$scripts/looks.sh" "$images"
}

# $RENDERS is the folder that scenes.py rendered into. Without it these pictures stay as they are.
make_renders() {
    [[ ${RENDERS:-} ]] || return 0
    local picture render=$RENDERS/courtyard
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
}

make_browser() {
    SCREENSHOTS=$PWD "$(dirname "$(command -v blurctl)")/../tests/test-page"
    blurctl --backend cpu apply light.png "$images/page.jpg"
}

make_compositor() {
    local picture
    local -x XDG_RUNTIME_DIR=$PWD WAYLAND_DISPLAY=wayland-0
    blurctl --backend cpu apply "$images/sample.png" zoom.jpg zoom:amount=0.2,x=0.7,y=0.44
    blurd --backend cpu &
    WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_HEADLESS_OUTPUTS=1 blur-compositor 500 &
    for picture in "$images/sample.png" zoom.jpg; do
        sleep 1
        weston-image "$picture" &
    done
    sleep 1
    grim capture.png
    blurctl apply capture.png "$images/compositor.jpg"
    jobs -p | xargs kill
}

[[ $# -gt 0 ]] || set -- pages samples gallery animation looks renders browser compositor
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
for part; do
    "make_$part"
done
