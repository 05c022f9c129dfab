#!/usr/bin/env bash
# The picture of each effect in docs/effects.md.
#   gallery.sh draw FOLDER   draws them into effects/ of that folder, which holds sample.png.
#                            Scratch files go into the working folder.
#   gallery.sh insert        copies `blurctl effects --markdown` from stdin, and adds the pictures.
set -euo pipefail

# Each line has an effect, the input of its picture, and the arguments that show it well.
settings='motion town motion:length=24,angle=30
zoom town zoom:amount=0.2,x=0.7,y=0.44
spin town spin:angle=14,x=0.26,y=0.22
gaussian town gaussian:sigma=3
lens town --linear lens:radius=6,blades=6,highlights=0.8
box town box:radius=5
pad badge pad:size=32 motion:length=50,angle=20
shadow badge pad:size=32 shadow:sigma=6,x=8,y=10,colour=000000c0
over town motion:length=30 over:image=badge.png,left=150,top=50
accumulate ball4 accumulate:frame=ball3.png,frame=ball2.png,weight=2,weight=1,weight=1
trail ball4 trail:frames=4
velocity toys velocity:engine=blender,shutter=1
camera town camera:from-x=-12,from-angle=-3,to-scale=1.12
shake town shake:trauma=1,time=1.25,offset=20,roll=4,border=hide
frost town frost:sigma=6,saturation=1.6,tint=ffffff30,region=40/50/240/110/16
glass town glass:look=clear,region=50/50/220/110/55
displace town displace:map=ripples.png,scale=5
pixelate town pixelate:size=10,region=50/10/70/80
sharpen soft sharpen:amount=3,sigma=1.5
resize town resize:width=150,height=200,fit=blur
crop town crop:left=140,top=50,width=150,height=110
rotate square rotate:angle=90
flip town flip:axis=x'

blurctl() {
    command blurctl --backend cpu "$@"
}

# svg WIDTH HEIGHT CONTENT
svg() {
    echo "<svg xmlns='http://www.w3.org/2000/svg' width='$1' height='$2'>$3</svg>"
}

make_inputs() {
    blurctl apply "$images/sample.png" town.png resize:320
    blurctl apply town.png soft.png gaussian:1.2
    blurctl apply town.png square.png crop:left=40,width=200
    svg 100 100 "<circle cx='50' cy='50' r='50' fill='#1caabe'/>
        <path d='M50 8L75 84L10 37H90L25 84Z' fill='#ffd66e'/>" | blurctl apply - badge.png
    for n in 1 2 3 4; do
        blurctl apply town.png "ball$n.png" "over:badge.png,left=$((n * 55 - 40)),top=$((n * n * 5))"
    done
    svg 320 200 "<linearGradient id='wave' x2='0' y2='0.06' spreadMethod='reflect'>
        <stop stop-color='#008080'/><stop offset='1' stop-color='#ff8080'/></linearGradient>
        <rect width='320' height='200' fill='url(#wave)'/>" | blurctl apply - ripples.png gaussian:2
    svg 648 200 "<path d='M0 0H320V200H0ZM328 0H648V200H328Z' fill='#e8e8ec'/>" | blurctl apply - sheet.png
}

# render NAME INPUT ARGUMENT...: writes before.png and after.png.
render() {
    case $1 in
    trail)
        cp "$2.png" before.png
        blurctl sequence ball%d.png trail%d.png "${@:3}"
        cp trail4.png after.png
        ;;
    velocity)
        local toys=$images/../../tests/files/toys enlarge=resize:320,enlarge=yes
        blurctl apply "$toys/f0010.exr" before.png $enlarge
        blurctl apply "$toys/f0010.exr" after.png "$3,previous=$toys/f0009.exr,next=$toys/f0011.exr" $enlarge
        ;;
    *)
        cp "$2.png" before.png
        blurctl apply before.png after.png "${@:3}"
        ;;
    esac
}

draw() {
    local name input arguments half=resize:width=320,height=200,fit=contain
    make_inputs
    mkdir -p "$images/effects"
    while read -r name input arguments; do
        # shellcheck disable=SC2086 # The arguments are several words.
        render "$name" "$input" $arguments
        blurctl apply before.png left.png $half
        blurctl apply after.png right.png $half
        blurctl apply sheet.png "$images/effects/$name.webp" --format webp:quality=70,effort=6 \
            over:left.png over:right.png,left=328
    done <<<"$settings"
}

# A picture goes after its effect's example, which is the only indented line after the heading.
insert() {
    SETTINGS=$settings awk '
        BEGIN {
            for (n = split(ENVIRON["SETTINGS"], lines, "\n"); n; n--) {
                split(lines[n], words, " ")
                shown[words[1]] = substr(lines[n], length(words[1] words[2]) + 3)
            }
        }
        /^## / { name = $2 }
        { print }
        /^    / {
            if (!(name in shown)) {
                print "gallery.sh: " name " has no picture; add a line for it to the settings" >"/dev/stderr"
                exit 1
            }
            printf "\n![Before and after %s](images/effects/%s.webp)\n\n", name, name
            printf "The picture shows `%s`.\n", shown[name]
        }'
}

images=${2:-}
case $1 in
draw) draw ;;
insert) insert ;;
*) exit 2 ;;
esac
