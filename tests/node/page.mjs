// Uses the page at $URL as a person would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { launch } from "./browser.mjs";

const { SOURCE, URL: address, SCREENSHOTS = "." } = process.env;
const SAMPLE = `${SOURCE}/docs/images/sample.png`;
const sh = (command, ...words) => execFileSync("bash", ["-ec", command, "-", ...words], { encoding: "utf8" });
const browser = await launch();
copyFileSync(`${SOURCE}/tests/files/toys/f0010.exr`, "toys.exr");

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
async function capture(page, path, id = "after") {
    const url = await page.locator(`#${id}`).evaluate(async (image) => {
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
    await settled(page);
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
    await settled(page);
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

const hashOf = async (page) => decodeURIComponent(await page.evaluate(() => location.hash));

/** Presses the pointer at one place on the picture, and lets go at another. Both are in shares. */
async function point(page, from, to = from) {
    const { x, y, width, height } = await page.locator("#frame").boundingBox();
    await page.mouse.move(x + from[0] * width, y + from[1] * height);
    await page.mouse.down();
    await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 3 });
    await page.mouse.up();
    await settled(page);
}

async function save(page) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    return download.path();
}

await visit("the preview is what is downloaded, or says that it is not", "#effect=crop:left=120,width=400", async (page) => {
    await page.click("#placing");
    await expectShown(page, SAMPLE);
    assert.match(await page.innerText("#partial"), /before crop/);
    await add(page, "rotate");
    await expectShown(page, SAMPLE, "crop:left=120,width=400", "rotate:90");
    assert.ok(await page.isHidden("#partial"));
});

await visit("a click sets the focus, and the last of click and slider wins", "#effect=lens:3,focus=9", async (page) => {
    await open(page, "toys.exr");
    await point(page, [0.9995, 0.9995]);
    await expectShown(page, "toys.exr", "lens:3,focus-at=191/107");
    await type(page, "#step0-focus-0", "4");
    await expectShown(page, "toys.exr", "lens:3,focus=4");
    assert.equal(await page.locator(".handle").count(), 0);
});

for (const later of ["flip:axis=y&effect=rotate:90", "crop:left=90,top=10%25,width=400&effect=pad:40", "resize:width=200,height=300,fit=cover,x=0.7",
    "resize:width=500,height=500,fit=contain"]) {
    await visit(`a drag draws a region under the pointer, before ${later}`, `#effect=frost:0,tint=00ff00ff&effect=${later}`, async (page) => {
        await point(page, [0.6, 0.55], [0.3, 0.35]);
        const green = await page.locator("#after").evaluate(async (image) => {
            await image.decode();
            const context = new OffscreenCanvas(100, 100).getContext("2d");
            context.drawImage(image, 0, 0, 100, 100);
            const cells = [...new Uint32Array(context.getImageData(0, 0, 100, 100).data.buffer).entries()].filter(([, colour]) => (colour & 0xf0f0f0) === 0xf000);
            return [cells[0][0], cells.at(-1)[0]].flatMap((index) => [index % 100, Math.floor(index / 100)]);
        });
        assert.ok([30, 35, 59, 54].every((side, at) => Math.abs(green[at] - side) <= 1), String(green));
    });
}

await visit("a small region is moved by a finger", "#effect=pixelate:9,region=40%25/40%25/5%25/8%25", async (page) => {
    const { x, y, width, height } = await page.locator("#Move-region-1").boundingBox();
    const session = await page.context().newCDPSession(page);
    for (const [type, by] of [["touchStart", 0], ["touchMove", 20], ["touchMove", 34], ["touchEnd"]])
        await session.send("Input.dispatchTouchEvent", { type, touchPoints: by === undefined ? [] : [{ x: x + width / 2 + by, y: y + height / 2 }] });
    await settled(page);
    assert.match(await hashOf(page), /region=50%\/40%\/5%\/8%/);
}, { hasTouch: true, viewport: { width: 360, height: 720 } });

await visit("before and after have one framing, and labels", "#effect=blur:5&effect=crop:left=200&effect=rotate:90", async (page) => {
    await expectShown(page, SAMPLE, "gaussian:5", "crop:left=200", "rotate:90");
    await page.click("#compare");
    await page.locator("#before").waitFor();
    await capture(page, "before.png", "before");
    sh('blurctl apply "$1" - crop:left=200 rotate:90 | blurctl compare - before.png --max-diff 0', SAMPLE);
    assert.equal(await page.innerText("#labels"), "Before\nAfter");
});

await visit("a photo of one's own loses the demo, and survives a reload", "", async (page) => {
    sh('blurctl apply "$1" own.png flip', SAMPLE);
    await point(page, [0.2, 0.2]);
    await open(page, "own.png");
    await expectShown(page, "own.png");
    await page.goto(address);
    await expectShown(page, "own.png");
    await add(page, "lens");
    await settled(page);
    await point(page, [0.2, 0.2]);
    assert.match(await page.textContent("[data-key=depth] .error"), /choose a depth map/);
    await page.click("#step0-remove");
    await add(page, "resize");
    await page.reload();
    await expectShown(page, "own.png", "resize:width=400,height=300");
    await page.evaluate(() => sessionStorage.setItem("key", "1"));
    await page.reload();
    await page.locator("#about", { hasText: "did not keep own.png" }).waitFor();
});

await visit("a render from Blender brings its engine, whose values show", "", async (page) => {
    await open(page, "toys.exr");
    await expectShown(page, "toys.exr", "velocity:engine=blender");
    assert.equal(await page.inputValue("#step0-phase-0-slider"), "-0.5");
    await page.selectOption("#step0-engine-0", "none");
    assert.equal(await page.getAttribute("#step0-phase-0", "placeholder"), "-1");
});

await visit("a proxy's error, a hung server and a failed start can be tried again", "#effect=box:2", async (page) => {
    const badGateway = (route) => route.fulfill({ status: 502, contentType: "text/html", body: "<h1>Bad Gateway</h1>" });
    const recover = async (message, radius) => {
        await page.locator("#notice", { hasText: message }).waitFor();
        await page.unrouteAll();
        await page.click("#retry");
        await page.locator("#notice").waitFor({ state: "hidden" });
        await expectShown(page, SAMPLE, `box:${radius}`);
    };
    await page.route("**/v1/render", badGateway);
    await type(page, "#step0-radius-0", "3");
    await recover("status 502. A proxy", 3);

    await page.clock.install();
    let isHeld = false;
    await page.route("**/v1/render", (route) => (isHeld ? route.continue() : (isHeld = true)));
    await page.fill("#step0-radius-0", "4");
    await page.press("#step0-radius-0", "Enter");
    await page.clock.fastForward(11000);
    await page.locator("#notice", { hasText: "has not answered" }).waitFor();
    await page.click("#retry");
    await expectShown(page, SAMPLE, "box:4");

    await page.clock.pauseAt(Date.now() + 60000);
    await page.route("**/v1/effects", (route) => route.abort());
    await page.reload();
    await page.locator("#notice", { hasText: "does not answer" }).waitFor();
    await page.unrouteAll();
    await page.click("#retry");
    await page.locator("#about", { hasText: "sample.png" }).waitFor();
});

await visit("the sample's snippets fetch it", "#effect=box:2", async (page) => {
    await page.click("#export");
    const expected = readFileSync(await save(page));
    for (const [language, runner] of [["blurctl", "bash"], ["curl", "bash"], ["Python", "/usr/bin/python3 -B"]]) {
        await page.selectOption("#language", language);
        writeFileSync("snippet", await page.textContent("#snippet"));
        sh(`rm -f sample.png; PYTHONPATH=$SOURCE/client/python BLURD_LIBRARY=$BUILD/lib/libblurd.so ${runner} snippet 2>&1`);
        assert.ok(readFileSync("sample-blurd.png").equals(expected), language);
        rmSync("sample-blurd.png");
    }
});

await visit("an animation keeps its frames, and only it is offered a trail", "#effect=box:1", async (page) => {
    await page.click("#add");
    assert.equal(await page.locator('#choices strong:text-is("trail")').count(), 0);
    await page.keyboard.press("Escape");
    sh("ffmpeg -v error -f lavfi -i testsrc=64x48:5:1 moving.gif");
    await open(page, "moving.gif");
    await add(page, "trail");
    await settled(page);
    assert.equal(await page.locator(".error:visible").count(), 0);
    await page.click("#export");
    assert.match(sh('blurctl identify "$1"', await save(page)), /GIF[^]*frames +5/);
    await page.selectOption("#format", "png");
    assert.match(await page.textContent("#export-error"), /only the first frame/);
});

await visit("glass is dragged about, and keyframes play", "#off=gaussian:0@0~9@300ms", async (page) => {
    await add(page, "glass");
    await settled(page);
    await point(page, [0.5, 0.5], [0.3, 0.7]);
    const [, glass] = (await hashOf(page)).match(/effect=(glass.*region=(?:10|9\.\d+|10\.\d+)%\/(?:50|49\.\d+|50\.\d+)%.*)/);
    await expectShown(page, SAMPLE, glass);
    await page.screenshot({ path: `${SCREENSHOTS}/glass.png` });
    await page.check("#step0-on");
    await page.click("#play");
    for (const frames = new Set(); frames.size < 3;) {
        await capture(page, "frame.png");
        frames.add(readFileSync("frame.png", "hex"));
    }
});

for (const [name, colorScheme, width] of [["light", "light", 1280], ["dark", "dark", 1280], ["phone", "light", 360]]) {
    await visit(`it fits its window: ${name}`, "#effect=zoom:amount=0.2,x=0.7,y=0.44&effect=frost:sigma=12,region=5%25/76%25/90%25/18%25/14", async (page) => {
        if (name === "light") await page.click("#compare").then(() => page.locator("#before").waitFor());
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
        await page.screenshot({ path: `${SCREENSHOTS}/${name}.png` });
    }, { colorScheme, viewport: { width, height: 720 } });
}

await browser.close();
