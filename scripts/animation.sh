#!/usr/bin/env bash
# animation.sh FOLDER: draws the README's moving picture into that folder, which holds sample.png.
# Scratch files go into the working folder. The camera follows a car past the town, and blurd blurs
# the sharp frames with no vectors.
set -euo pipefail
images=$1
width=400 height=250 frames=20 fps=15

blurctl() {
    command blurctl --backend cpu "$@"
}

# wheel X FRAME: it turns once in a loop.
wheel() {
    echo "<g transform='translate($1 42) rotate($(($2 * 360 / frames)))'><circle r='21' fill='#14141c'/>
        <circle r='15' fill='#454b60'/><path d='M-15 0H15M0-15V15' stroke='#fff' stroke-width='5'/></g>"
}

# car FRAME: it gains on the camera and falls back once in a loop.
car() {
    local left
    left=$(awk "BEGIN { print 110 + 14 * sin($1 * 6.2832 / $frames) }")
    cat <<END
<svg xmlns='http://www.w3.org/2000/svg' width='$width' height='$height'><g transform='translate($left 172)'>
  <path d='M0 42V12Q0 2 14 0L38-28H104L132 0Q176 4 180 22V42Z' fill='#1caabe'/>
  <path d='M26 0L43-22H68V0ZM75 0V-22H101L122 0Z' fill='#fff6de'/>
  <path d='M0 13H176' stroke='#fff6de' stroke-width='5' stroke-dasharray='7'/>
  <text x='90' y='35' font-family='DejaVu Sans' font-weight='bold' font-size='17' text-anchor='middle'
    fill='#fff'>blurd</text>
  $(wheel 36 "$1") $(wheel 144 "$1")
</g></svg>
END
}

# The dashes repeat within the width, so the road wraps around with the town.
cat >road.svg <<END
<svg xmlns='http://www.w3.org/2000/svg' width='$width' height='$height'>
  <rect y='208' width='$width' height='42' fill='#2b2a3c'/>
  <path d='M0 208H$width' stroke='#d8d0c8' stroke-width='5' stroke-dasharray='37 13 61 9 23 17 29 11'/>
  <path d='M0 243H$width' stroke='#ffd66e' stroke-width='3' stroke-dasharray='50 30'/>
</svg>
END
cat >labels.svg <<END
<svg xmlns='http://www.w3.org/2000/svg' width='$((2 * width))' height='$height'>
  <g font-family='DejaVu Sans' font-weight='bold' font-size='15' fill='#fff'>
    <text x='10' y='22'>Sharp frames</text><text x='$((width + 10))' y='22'>With blurd</text>
  </g>
  <path d='M$width 0V$height' stroke='#fff' stroke-width='2'/>
</svg>
END
blurctl apply "$images/sample.png" town.png "resize:$width" over:road.svg

# The frames 0 and frames+1 are only neighbours, so that the loop has no seam.
for ((n = 0; n <= frames + 1; n++)); do
    car "$n" >car.svg
    blurctl apply town.png "sharp$n.png" --edge wrap "camera:x=$((-n * width / frames))" over:car.svg
done
blurctl sequence --linear --frames "1-$frames" sharp%d.png blurred%d.png \
    velocity:shutter=1,phase=-0.5,quality=best,overlays=none

ffmpeg -v error -y -framerate $fps -start_number 1 -i sharp%d.png -framerate $fps -start_number 1 -i blurred%d.png \
    -filter_complex hstack=shortest=1 -plays 0 -f apng both.png
blurctl apply both.png "$images/drive.webp" --animated --format webp:quality=80,effort=6 over:labels.svg
