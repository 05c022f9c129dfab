// Keeps the preview up with the chain: a draft from a small copy at once, and then the real thing.
import { draftOf, filesOf, resizes } from "./chain.js";
import { byId, messageOf } from "./dom.js";
import { render } from "./server.js";

/** @typedef {import("./chain.js").Chain} Chain
 * @typedef {{file: File, small: Blob, scale: number, width: number, height: number, layered: boolean}} Picture */

const DRAFT_SIDE = 1280;
const FINAL_SIDE = 2560;
const SETTLE_MS = 200;
const QUICK = "png:compression=0,depth=8";
const NO_CHAIN = { steps: [], linear: false, edge: "clamp" };

/** @param {File} file @returns {Promise<Picture>} */
export async function openPicture(file) {
    const { blob, width, source } = await render(file, NO_CHAIN, QUICK, { within: DRAFT_SIDE });
    // A small copy of an OpenEXR file would lack its passes, and its light.
    const layered = (await file.slice(0, 4).text()) === "v/1\x01";
    return { file, small: blob, scale: width / source[0], width: source[0], height: source[1], layered };
}

/** @param {HTMLImageElement} element @param {Blob} blob @param {() => boolean} wanted */
async function show(element, blob, wanted) {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
    await image.decode();
    const shows = wanted();
    URL.revokeObjectURL(shows ? element.src : image.src);
    if (shows) element.src = image.src;
    return shows;
}

export class Preview {
    /** @type {{picture: Picture, chain: Chain, actual: boolean, playing: boolean} | undefined} */
    #wish;
    #drafting = false;
    #final = new AbortController();
    /** Of the full-size result. */
    size = [1, 1];

    /** @param {(error: string, warning?: string) => void} report */
    constructor(report) {
        this.report = report;
    }

    /** @param {Picture} picture @param {Chain} chain @param {boolean} actual @param {boolean} playing */
    update(picture, chain, actual, playing) {
        if (picture !== this.#wish?.picture) this.#lay([picture.width, picture.height], picture.small);
        if (picture !== this.#wish?.picture || actual !== this.#wish.actual) this.#showOriginal(picture, actual);
        this.#wish = { picture, chain: structuredClone(chain), actual, playing };
        this.#final.abort();
        this.#final = new AbortController();
        this.#setBusy(true);
        if (!this.#drafting) this.#follow();
    }

    /** @param {number[]} size @param {Blob} [original] to show until there is a result */
    #lay(size, original) {
        this.size = size;
        byId("frame").style.setProperty("--shape", String(size[0] / size[1]));
        byId("frame").style.setProperty("--actual", `${size[0] / devicePixelRatio}px`);
        if (!original) return;
        URL.revokeObjectURL(byId("after").src);
        byId("after").src = URL.createObjectURL(original);
    }

    /** @param {boolean} busy */
    #setBusy(busy) {
        document.querySelector("main")?.setAttribute("aria-busy", String(busy));
    }

    /** @param {Picture} picture @param {boolean} actual */
    async #showOriginal(picture, actual) {
        const wanted = () => this.#wish?.picture === picture && this.#wish.actual === actual;
        await show(byId("before"), picture.small, wanted);
        const full = picture.scale < 1 && (await render(picture.file, NO_CHAIN, QUICK, { within: actual ? 0 : FINAL_SIDE }).catch(() => undefined));
        if (full) await show(byId("before"), full.blob, wanted);
    }

    /** One draft is under way at a time, so they come in order. */
    async #follow() {
        this.#drafting = true;
        const start = performance.now();
        let wish;
        do {
            wish = this.#wish;
            if (!wish) return;
            await this.#draft(wish, wish.playing ? (performance.now() - start) / 1000 : 0);
            if (wish.playing) await new Promise(requestAnimationFrame);
        } while (wish !== this.#wish || wish.playing);
        this.#drafting = false;
    }

    /** @param {{picture: Picture, chain: Chain, actual: boolean, playing: boolean}} wish @param {number} seconds */
    async #draft(wish, seconds) {
        const { picture, chain, actual, playing } = wish;
        const scale = picture.layered || filesOf(chain.steps).length ? 1 : picture.scale;
        const steps = chain.steps.map((step) => draftOf(step, scale, seconds));
        const { signal } = this.#final;
        try {
            const answer = await render(scale < 1 ? picture.small : picture.file, { ...chain, steps }, QUICK, { within: actual ? 0 : FINAL_SIDE });
            await this.#show(answer, chain, scale, () => picture === this.#wish?.picture);
            if (scale === 1 && !signal.aborted) this.#finish("", answer.warning);
        } catch (error) {
            // A draft's message would speak of the small copy.
            if ((scale === 1 || playing) && !signal.aborted) this.#finish(messageOf(error));
            wish.playing = false;
        }
        if (scale < 1 && !playing) setTimeout(() => signal.aborted || this.#refine(picture, chain, actual, signal), SETTLE_MS);
    }

    /** @param {Picture} picture @param {Chain} chain @param {boolean} actual @param {AbortSignal} signal */
    async #refine(picture, chain, actual, signal) {
        try {
            const answer = await render(picture.file, chain, QUICK, { within: actual ? 0 : FINAL_SIDE, signal });
            if (await this.#show(answer, chain, 1, () => !signal.aborted)) this.#finish("", answer.warning);
        } catch (error) {
            if (!signal.aborted) this.#finish(messageOf(error));
        }
    }

    /** @param {string} error @param {string} [warning] */
    #finish(error, warning) {
        this.#setBusy(false);
        this.report(error, warning);
    }

    /** @param {import("./server.js").Answer} answer @param {Chain} chain @param {number} scale @param {() => boolean} wanted */
    async #show({ blob, width, height, source, ms }, chain, scale, wanted) {
        if (!(await show(byId("after"), blob, wanted))) return false;
                // One that was shrunk to fit no longer tells its size.
        const side = Math.max(...(chain.steps.some((step) => resizes(step.effect)) ? this.size : source));
        const grown = Math.max(width, height) === FINAL_SIDE ? Math.max(side / FINAL_SIDE, 1) : 1 / scale;
        this.#lay([width * grown, height * grown]);
byId("time").value = `${scale < 1 ? "Draft" : "Rendered"} in ${ms} ms`;
        return true;
    }
}
