// Reads the page that tests/e2e/compare.c had `blurctl compare` write.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "./browser.mjs";

await test("the report shows names as text, and holds its pictures", async (t) => {
    const browser = await launch();
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`file://${process.cwd()}/r/report.html`);
    assert.equal(await page.textContent(".failed h2"), 'failed sub/<img src=x onerror=alert(1)>&"é.png');
    assert.deepEqual(await page.locator(".failed figcaption").allTextContents(), ["Before", "After", "Diff"]);
    assert.deepEqual(await page.locator("img").evaluateAll((images) => images.map((image) => image.naturalWidth)), Array(5).fill(200));
});
