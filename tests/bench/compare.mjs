// compare.mjs BLURCTL NPM_FOLDER: scores `blurctl compare` beside pixelmatch and odiff, for its
// verdicts on pages that its constants were not tuned on, and for the time of a whole command at 4K.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";

const [blurctl, npm] = process.argv.slice(2);
const FIRST_SEED = 101, PAGES = 40, RUNS = 7;
const require = createRequire(`${npm}/`);
const { PNG } = require("pngjs");
const pixelmatch = (await import(require.resolve("pixelmatch"))).default;
const odiff = require(`${npm}/node_modules/odiff-bin/binary.js`).findBinary();
const folder = mkdtempSync(`${tmpdir()}/blurd-bench-`);
const run = (program, ...words) => spawnSync(program, words).status;

function pixelmatchFails(first, second) {
    const [a, b] = [first, second].map((path) => PNG.sync.read(readFileSync(path)));
    return pixelmatch(a.data, b.data, null, a.width, a.height) > 0;
}

// Each has its defaults, and forgives anti-aliasing.
const judges = {
    blurd: (a, b) => run(blurctl, "--backend", "cpu", "compare", a, b) !== 0,
    pixelmatch: pixelmatchFails,
    odiff: (a, b) => run(odiff, "--antialiasing", a, b) !== 0,
};
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

execFileSync("node", [new URL("../node/screenshots.mjs", import.meta.url).pathname, folder, FIRST_SEED, PAGES]);
const cases = Array.from({ length: PAGES }, (_, i) => `${folder}/${FIRST_SEED + i}`).flatMap((page) =>
    readdirSync(page).filter((name) => name !== "expected.png").map((name) => ({
        kind: name.replace(/^(bug-.*?)(-shifted|-resampled)?\.png$/, "$1").replace(".png", ""),
        right: Object.values(judges).map((fails) => fails(`${page}/expected.png`, `${page}/${name}`) === name.startsWith("bug")),
    })));
console.log();
row("Right verdicts", "Of", ...Object.keys(judges));
row("---", "--:", "--:", "--:", "--:");
for (const kind of [...new Set(cases.map((one) => one.kind)), ""]) {
    const some = cases.filter((one) => !kind || one.kind === kind);
    row(kind || "All", some.length, ...[0, 1, 2].map((judge) => some.filter((one) => one.right[judge]).length));
}

/** A 4K screen that is full of pages, of which the first `changed` are the file of that name. */
function screen(name, changed) {
    const tiles = Array.from({ length: 42 }, (_, i) => {
        const page = `${folder}/${FIRST_SEED + ((4 * i + 3) % PAGES)}`;
        return `${page}/${readdirSync(page).find((file) => file.startsWith(i < changed ? name : "expected"))}`;
    });
    execFileSync("vips", ["arrayjoin", tiles.join(" "), `${folder}/all.v`, "--across", "7"]);
    execFileSync("vips", ["crop", `${folder}/all.v`, `${folder}/${name}.png`, "0", "0", "3840", "2160"]);
    return `${folder}/${name}.png`;
}

function medianMs(work) {
    const times = Array.from({ length: RUNS }, () => {
        const start = performance.now();
        work();
        return performance.now() - start;
    });
    return Math.round(times.sort((a, b) => a - b)[RUNS >> 1]);
}

console.log();
row("Milliseconds at 3840x2160", ...Object.keys(judges));
row("---", "--:", "--:", "--:");
const expected = screen("expected", 0);
for (const [label, actual] of [["One wrong digit", screen("bug-digit", 1)], ["Everything shifted", screen("same-shifted", 42)]])
    row(label, ...Object.values(judges).map((judge) => medianMs(() => judge(expected, actual))));
rmSync(folder, { recursive: true });
