#!/usr/bin/env bash
# Makes the folder `inputs`, with a small file for each name that the manual's examples read.
set -euo pipefail
mkdir -p inputs/{docs/images,photos,expected,actual}
cd inputs

# alike FILE NAME...: the file also gets those names.
alike() {
    for name in "${@:2}"; do
        ln "$1" "$name"
    done
}

cp "$SOURCE"/docs/images/sample.png docs/images
cp docs/images/sample.png in.png
blurctl variants in.png --to photo.jpg resize:320 \
    --to f0001.png crop:left=200,top=200,width=96,height=64 --to f0002.png crop:left=203,top=200,width=96,height=64
blurctl flow in.png in.png velocity.flo --quality fast
blurctl flow f0002.png f0001.png v0001.flo
alike photo.jpg photos/a.jpg
alike in.png {b,background,ball2,ball3,c,depth,digits,previous,ramp,ripples}.png
alike f0001.png {actual,badge,expected,logo,sprite,z0001,z0002}.png {expected,actual}/a.png
alike v0001.flo v0002.flo

cp "$SOURCE"/tests/files/toys/*.exr .

# The street is large and long enough for the region that an example follows.
ffmpeg -v error -loop 1 -i in.png -preset ultrafast \
    -vf 'crop=96:64:200+2*n:200' -frames 4 -pix_fmt yuv420p in.mp4 \
    -vf 'crop=36:64' -frames 1 -pix_fmt yuv420p portrait.mp4 \
    -vf 'crop=540:300:n/8:0,fps=1' -frames 4 -pix_fmt yuv420p street.mp4
alike in.mp4 jump.mp4
ffmpeg -v error -r 240 -i in.mp4 game.mkv
