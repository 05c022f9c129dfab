// Uses the page at $URL as a person would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { launch } from "./browser.mjs";

const { BUILD, SOURCE, URL: address, SCREENSHOTS = "." } = process.env;
const SAMPLE = `${SOURCE}/docs/images/sample.png`;
const sh = (command, ...words) => execFileSync("bash", ["-ec", command, "-", ...words], { encoding: "utf8" });
const browser = await launch();

async function visit(name, hash, act, options = {}) {
    await test(name, async () => {
        const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, ...options });
        const faults = [];
        page.on("pageerror", (error) => faults.push(error));
        page.on("request", (request) => new URL(request.url()).origin === address || faults.push(request.url()));
        await page.goto(address + hash);
        await settled(page);
        await act(page);
        assert.deepEqual(faults, []);
        await page.close();
    });
}

async function settled(page) {
    await page.evaluate(() => new Promise((done) => setTimeout(done, 30)));
    await page.waitForSelector("main[aria-busy=false]");
}

async function open(page, path) {
    await page.setInputFiles("#file", { name: path, mimeType: "", buffer: readFileSync(path) });
    await page.locator("#about", { hasText: path }).waitFor();
    await settled(page);
}

/** Saves the preview's pixels. */
async function capture(page, path) {
    const url = await page.evaluate(async () => {
        const image = document.getElementById("after");
        while (!image.complete) await new Promise(requestAnimationFrame);
        const canvas = Object.assign(document.createElement("canvas"), { width: image.naturalWidth, height: image.naturalHeight });
        canvas.getContext("2d").drawImage(image, 0, 0);
        return canvas.toDataURL();
    });
    writeFileSync(path, Buffer.from(url.split(",")[1], "base64"));
}

async function expectShown(page, input, ...effects) {
    await settled(page);
    await capture(page, "shown.png");
    sh('blurctl apply "$1" - "${@:2}" | blurctl compare - shown.png --max-diff 1.01', input, ...effects);
}

async function type(page, selector, text) {
    await page.fill(selector, text);
    await page.press(selector, "Enter");
    await settled(page);
}

async function add(page, name) {
    await page.click("#add");
    await page.click(`#choices strong:text-is("${name}")`);
}

await visit("it opens on a blurred sample, and follows drags and keys", "", async (page) => {
    await expectShown(page, SAMPLE, "zoom:0.16,x=0.7,y=0.44");
    assert.match(await page.textContent("#time"), /^Rendered in \d+ ms$/);
    const frame = await page.locator("#frame").boundingBox();
    await page.hover("#Move-centre");
    await page.mouse.down();
    await page.mouse.move(frame.x + frame.width / 4, frame.y + frame.height / 2, { steps: 5 });
    await page.mouse.up();
    assert.match(await page.evaluate(() => location.hash), /x=0\.2(5|49)\d?,y=0\.(5|49)/);
    await page.goBack();
    await page.press("#Move-centre", "Shift+ArrowLeft");
    await page.press("#step0-amount-0-slider", "ArrowRight");
    await expectShown(page, SAMPLE, "zoom:0.17,x=0.6,y=0.44");
});

await visit("a chain is built, reordered, switched and remembered", "#effect=pixelate:size=20", async (page) => {
    await page.click("summary");
    await page.click("#step0-region-0");
    await page.press("#Resize-region-1", "Shift+ArrowDown");
    await add(page, "flip");
    await expectShown(page, SAMPLE, "pixelate:20,region=30%/30%/40%/50%", "flip");
    await page.click("#step1-up");
    await page.uncheck("#step1-on");
    await page.reload();
    await expectShown(page, SAMPLE, "flip");
    await page.goBack();
    await page.click("#step0-remove");
    await expectShown(page, SAMPLE, "pixelate:20,region=30%/30%/40%/50%");
});

await visit("an error shows beside its key, and the picture stays", "#effect=motion:9&effect=motion:5", async (page) => {
    await page.click("#step1-title");
    await type(page, "#step1-length-0", "<b>-3");
    assert.match(await page.textContent(".step.open [data-key=length] .error"), /length=<b>-3 is not a number/);
    await expectShown(page, SAMPLE, "motion:9", "motion:5");
    await page.fill("#step1-length-0", "30");
    await page.click("#step0-remove", { delay: 100 });
    await expectShown(page, SAMPLE, "motion:30");
    writeFileSync("notes.txt", "no picture");
    await page.setInputFiles("#file", "notes.txt");
    await page.locator("#notice", { hasText: "notes.txt: the file is not a" }).waitFor();
});

await visit("a slow answer never covers a newer one, and a draft is like the result", "#effect=frost", async (page) => {
    sh('blurctl apply "$1" big.jpg resize:3200,enlarge=yes', SAMPLE);
    await open(page, "big.jpg");
    let release;
    const held = new Promise((resolve) => (release = resolve));
    let requests = 0;
    await page.route("**/v1/render", async (route) => {
        if (++requests === 2) await held;
        await route.continue().catch(() => {});
    });
    await page.fill("#step0-saturation-0", "0");
    await page.press("#step0-saturation-0", "Enter");
    while (requests < 2) await page.waitForTimeout(20);
    await capture(page, "draft.png");
    sh("blurctl apply big.jpg - frost:saturation=0 resize:1280 | blurctl compare - draft.png --min-psnr 42");
    await type(page, "#step0-saturation-0", "2");
    release();
    await page.waitForTimeout(300);
    await expectShown(page, "big.jpg", "frost:saturation=2", "resize:2560");
    await page.click("#zoom");
    await settled(page);
    assert.equal((await page.locator("#after").boundingBox()).width, 3200);
});

await visit("an OpenEXR file is dropped, and shake plays", "#effect=shake:1", async (page) => {
    sh('blurctl apply "$1" light.exr resize:200', SAMPLE);
    await page.evaluate((bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "light.exr"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, [...readFileSync("light.exr")]);
    await page.locator("#about", { hasText: "light.exr" }).waitFor();
    await expectShown(page, "light.exr", "shake:1");
    await page.click("#play");
    for (const frames = new Set(); frames.size < 4;) {
        await capture(page, "frame.png");
        frames.add(readFileSync("frame.png", "hex"));
    }
});

await visit("each snippet gives the download, whatever the files are called", "#effect=lens:4&linear=yes&edge=wrap", async (page) => {
    const [name, mask] = ["-it's \"$(a)\"; b,c??) é\\n.png", "m,a=s;k #1 .png"];
    copyFileSync(SAMPLE, `./${name}`);
    copyFileSync(SAMPLE, mask);
    await open(page, name);
    await page.setInputFiles("[data-key=mask] input", mask);
    await page.click("#export");
    await page.selectOption("#format", "jpeg");
    await page.selectOption("#option-progressive-0", "yes");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    const output = `./${name.replace(".png", "-blurd.jpg")}`;
    const runners = {
        blurctl: "bash snippet",
        curl: "bash snippet 2>&1",
        Python: 'PYTHONPATH=$SOURCE/client/python BLURD_LIBRARY=$BUILD/lib/libblurd.so /usr/bin/python3 -B snippet',
        C: "cc -Wall -Werror -x c snippet -I$SOURCE/client/include -L$BUILD/lib -lblurd && LD_LIBRARY_PATH=$BUILD/lib ./a.out",
    };
    for (const [language, runner] of Object.entries(runners)) {
        await page.selectOption("#language", language);
        await page.click("#copy");
        writeFileSync("snippet", await page.evaluate(() => navigator.clipboard.readText()));
        sh(runner);
        assert.ok(readFileSync(output).equals(readFileSync(await download.path())), language);
        rmSync(output);
    }
    await page.screenshot({ path: `${SCREENSHOTS}/export.png` });
}, { permissions: ["clipboard-read", "clipboard-write"] });

for (const [name, colorScheme, width] of [["light", "light", 1280], ["dark", "dark", 1280], ["phone", "light", 360]]) {
    await visit(`it fits its window: ${name}`, "#effect=zoom:amount=0.2,x=0.7,y=0.44&effect=frost:sigma=12,region=5%25/76%25/90%25/18%25/14", async (page) => {
        if (name === "light") await page.click("#compare");
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
        await page.screenshot({ path: `${SCREENSHOTS}/${name}.png` });
    }, { colorScheme, viewport: { width, height: 720 } });
}

await browser.close();
