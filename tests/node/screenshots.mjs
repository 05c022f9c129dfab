// screenshots.mjs FOLDER FIRST_SEED COUNT: has Chromium draw random pages, each with harmless
// changes and with bugs. It writes FOLDER/SEED/expected.png, same-*.png and bug-*.png.
import { mkdirSync, writeFileSync } from "node:fs";
import { launch } from "./browser.mjs";

const [folder, firstSeed, count] = process.argv.slice(2);

function generator(seed) {
    let state = Math.imul(seed, 0x9e3779b9);
    return (below) => {
        state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
        return Math.floor((state / 2 ** 32) * below);
    };
}

const WORDS = "order total invoice shipping weekly report illustration minimum value account settings billing".split(" ");
const FONTS = ["DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "DejaVu Sans Condensed", "DejaVu Serif Condensed"];
// The pairs that look most alike.
const DIGITS = ["38", "68", "08", "56", "17", "98", "83", "65"];

/** The page of that seed, with one bug or none. */
function html(seed, bug) {
    const random = generator(seed);
    const pick = (list) => list[random(list.length)];
    const words = (length) => Array.from({ length }, () => pick(WORDS)).join(" ");
    const isDark = random(3) === 0;
    const paper = isDark ? 20 + random(20) : 245 + random(11);
    const ink = isDark ? 190 + random(50) : 20 + random(70);
    const grey = (level) => `rgb(${level},${level},${level})`;
    const towardsPaper = (by) => grey(ink + (isDark ? -by : by));
    const accent = [30 + random(120), 70 + random(100), 120 + random(110)];
    const channel = random(3);
    const off = (by) => `rgb(${accent.map((level, i) => level + (i === channel ? by : 0))})`;
    const is = (name, wrong, right) => (bug === name ? wrong : right);
    const digit = pick(DIGITS);
    const curve = Array.from({ length: 14 }, (_, i) => `${8 + i * 20.3},${10 + random(700) / 10}`).join(" ");
    return `<body style="margin:0;background:${grey(paper)};color:${grey(ink)};font:${11 + random(8)}px '${pick(FONTS)}'">
<main style="padding:14px;width:560px">
<h2 style="margin:0;padding:10px;color:#fff;border-radius:${random(12)}px;background:linear-gradient(${random(180)}deg,${off(0)},#312)">${words(2)}</h2>
<p>${words(16)}<span style="visibility:${is("full-stop", "hidden", "visible")}">.</span> ${words(3)}
<p style="color:${is("text-colour", towardsPaper(40), grey(ink))}">${words(4)}
<p><i>${words(1)}</i> <b>${100 + random(900)}</b> due: $1${is("digit", digit[1], digit[0])}4.${10 + random(90)}
<p>${words(2)} m${is("dotless-i", "ı", "i")}n
<div style="display:flex;gap:18px;align-items:center">
<div style="padding:8px 14px;color:#fff;border-radius:${random(18)}px;background:${off(is("fill-colour", 7 + random(6), 0))};box-shadow:0 2px 8px #0006">${words(1)}</div>
<div style="padding:8px;position:relative;left:${is("moved", 2, 0)}px;border:1px solid ${is("border", "transparent", grey(paper + (isDark ? 35 : -35)))}">${words(1)}</div>
<svg width="280" height="90" fill="none"><polyline points="${curve}" stroke="${off(0)}" stroke-width="${1 + random(3)}"/>
<circle cx="${20 + random(200)}" cy="86" r="1.5" fill="${is("dot", "none", "#e33")}"/>
<path d="M262 6l10 10m0-10l-10 10" stroke="${grey(ink)}" transform="rotate(${is("icon", 45, 0)} 267 11)"/></svg>
</div></main>`;
}

const BUGS = ["digit", "full-stop", "dotless-i", "dot", "fill-colour", "text-colour", "border", "moved", "icon"];
// Each draws the same page differently. The first is that of expected.png.
const RENDERERS = {
    plain: ["--disable-lcd-text", "--font-render-hinting=none"],
    "lcd-text": ["--enable-lcd-text", "--font-render-hinting=none"],
    "gpu-raster": ["--disable-lcd-text", "--font-render-hinting=none", "--use-angle=swiftshader", "--enable-unsafe-swiftshader",
        "--enable-gpu", "--ignore-gpu-blocklist", "--enable-gpu-rasterization"],
};

// Chromium draws LCD text only where fontconfig names the order of the subpixels.
const fonts = `${folder}/fonts.conf`;
mkdirSync(folder, { recursive: true });
writeFileSync(fonts, `<fontconfig><include>/etc/fonts/fonts.conf</include><match target="pattern">
<edit name="rgba" mode="assign"><const>rgb</const></edit></match></fontconfig>`);

for (const [renderer, args] of Object.entries(RENDERERS)) {
    const browser = await launch({ args, env: { ...process.env, FONTCONFIG_FILE: fonts } });
    for (let seed = Number(firstSeed); seed < Number(firstSeed) + Number(count); seed++) {
        const random = generator(-seed);
        const scale = [1, 1, 1.5, 2][seed % 4];
        const page = await browser.newPage({ viewport: { width: 600, height: 400 }, deviceScaleFactor: scale });
        const share = () => (10 + random(36)) / 100 / scale;
        // A layer is drawn once and then resampled. Without one, shapes and glyphs are drawn in their new place.
        const shift = (isLayer) => `transform:translate(${share()}px,${share()}px);${isLayer ? "will-change:transform" : ""}`;
        const shoot = async (name, bug, style = "") => {
            await page.setContent(`${html(seed, bug)}<style>main{${style}}</style>`);
            await page.screenshot({ path: `${folder}/${seed}/${name}.png` });
        };
        mkdirSync(`${folder}/${seed}`, { recursive: true });
        if (renderer === "plain") {
            await shoot("expected");
            await shoot("same-shifted", null, shift(false));
            await shoot("same-resampled", null, shift(true));
            await shoot("same-rounded", null, "filter:brightness(0.996)");
            for (const bug of BUGS) {
                const kind = random(3);
                await shoot(`bug-${bug}${["", "-shifted", "-resampled"][kind]}`, bug, kind ? shift(kind === 2) : "");
            }
        } else {
            await shoot(`same-${renderer}`);
        }
        await page.close();
    }
    await browser.close();
}
