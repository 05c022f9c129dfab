# Draws the first table of docs/performance.md as an SVG: blurd's time beside each peer's.
BEGIN { FS = " *\\| *" }
/^### / { inside = $0 == "### Blurs beside their peers" }
inside && /as fast/ {
    rows++
    work[rows] = $2
    peer[rows] = $4
    ours[rows] = $3
    theirs[rows] = $5
}

function bar(y, share, colour, label) {
    printf "<rect x='160' y='%d' width='%.1f' height='15' fill='%s'/>\n", y, 330 * share, colour
    printf "<text x='%.1f' y='%d'>%s</text>\n", 166 + 330 * share, y + 12, label
}

END {
    printf "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='%d'", 44 * rows + 44
    print " font-family='sans-serif' font-size='13' fill='#222'>"
    print "<rect width='100%' height='100%' fill='white'/>"
    print "<text x='12' y='22'>One 1920x1080 frame on the CPU. Shorter is faster, and each pair has its own scale.</text>"
    for (i = 1; i <= rows; i++) {
        longest = ours[i] > theirs[i] ? ours[i] : theirs[i]
        printf "<text x='12' y='%d' font-weight='bold'>%s</text>\n", 44 * i + 14, work[i]
        bar(44 * i - 6, ours[i] / longest, "#1769c4", "blurd, " ours[i] " ms")
        bar(44 * i + 11, theirs[i] / longest, "#b8bec6", peer[i] ", " theirs[i] " ms")
    }
    print "</svg>"
}
