# shellcheck shell=bash
# Functions that put JPEGs together as phones do. Each writes the file to its output.

# with_segment JPEG MARKER: the JPEG, with a first segment whose payload is the input.
with_segment() {
    perl -0777 -e '$payload = <STDIN>; print pack("H*n", "ffd8ff$ARGV[0]", 2 + length $payload), $payload' "$2"
    tail -c +3 "$1"
}

# xmp ATTRIBUTES [ELEMENTS]
xmp() {
    printf '<x:xmpmeta><rdf:RDF><rdf:Description %s>%s</rdf:Description></rdf:RDF></x:xmpmeta>' "$1" "${2:-}"
}

# with_xmp JPEG ATTRIBUTES [ELEMENTS]
with_xmp() {
    { printf 'http://ns.adobe.com/xap/1.0/\0' && xmp "${@:2}"; } | with_segment "$1" e1
}

# with_extended_xmp JPEG ATTRIBUTES [ELEMENTS]: in two pieces.
with_extended_xmp() {
    local packet
    packet=$(xmp "${@:2}")
    printf 'http://ns.adobe.com/xmp/extension/\0%40s%s' '' "${packet:50}" | with_segment "$1" e1 >piece.jpg
    printf 'http://ns.adobe.com/xmp/extension/\0%40s%s' '' "${packet:0:50}" | with_segment piece.jpg e1
}

# with_appended JPEG: the JPEG with a Multi-Picture segment, and then the input.
with_appended() {
    printf 'MPF\0MM\0*' | with_segment "$1" e2
    cat
}

# with_iso_gain JPEG NUMERATOR...: gain-map metadata of one channel, in fractions over 4.
with_iso_gain() {
    perl -e 'print "urn:iso:std:iso:ts:21496:-1\0", pack("nnC", 0, 0, 64), map { pack "l>N", $_, 4 } @ARGV' -- "${@:2}" |
        with_segment "$1" e2
}

# with_apple_note JPEG HEADROOM GAIN: the two tags, in thousandths.
with_apple_note() {
    perl -e 'print "Apple iOS\0\0\1MM", pack("n(nnNN)2N4", 2, 33, 10, 1, 40, 48, 10, 1, 48, $ARGV[0], 1000, $ARGV[1], 1000)' \
        "${@:2}" | with_segment "$1" e5
}
