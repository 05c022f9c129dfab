#!/usr/bin/env bash
# looks.sh FOLDER: draws the pictures of docs/glass.md into that folder, with scratch files in the
# working one. Each shows panes over a picture and over text.
set -euo pipefail
images=$1

apply() {
    blurctl --backend cpu apply "$@"
}

words='<b>Snell'\''s law</b>
A ray that enters glass turns
towards the normal, by more
the more steeply it arrives.
<span foreground="#0a64d8">Blue turns further than red</span>,
so a thick rim has fringes.
Where the surface is flat,
<span foreground="#d8400a">the ray goes straight on</span>,
and the picture behind it
stays where it was.'
vips text words.png "$words" --font 'DejaVu Sans 17' --dpi 72 --spacing 7 --rgba
vips embed words.png page.png 16 16 288 300
apply page.png page.jpg --format jpeg:quality=100 --background ffffff
apply "$images/sample.png" picture.png resize:width=312,height=300,fit=cover
vips join picture.png page.jpg backdrop.png horizontal

panes=region=40/36/520/112/40,region=70/176/96/96/48,region=226/184/270/80/24
for look in frost:{light,dark,vibrant,acrylic,acrylic-dark} glass:{clear,liquid,smoked}; do
    apply backdrop.png "$images/look-${look#*:}.jpg" --format jpeg:quality=90 \
        "${look%:*}:look=${look#*:},$panes"
done
apply "$images/sample.png" wide.png resize:width=600,height=300,fit=cover
apply wide.png "$images/glass-merge.jpg" --format jpeg:quality=90 \
    glass:look=clear,merge=30,region=60/80/140/140/70,region=214/100/240/100/50,region=470/150/90/90/45
apply backdrop.png "$images/glass-ramp.jpg" --format jpeg:quality=90 gaussian:10,ramp=linear,ramp-start=0.3

vips text digits.png 12:48 --font 'DejaVu Sans Bold 170' --dpi 72
vips gravity digits.png mask.png centre 600 300
apply wide.png "$images/glass-mask.jpg" --format jpeg:quality=90 \
    glass:look=liquid,bevel=10,thickness=18,mask=mask.png
