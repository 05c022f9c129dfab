#!/usr/bin/env bash
# Remakes what docs/ takes from the product. The built programs have to be in $PATH.
set -euo pipefail
cd "$(dirname "$0")/../docs"

{
    sed '/^## /,$d' effects.md
    blurctl --backend cpu effects --markdown
} >effects.md.new
mv effects.md.new effects.md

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
