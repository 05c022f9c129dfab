// Keeps the preview up with the chain: a draft from a small copy at once, and then the real thing.
import { draftOf, filesOf, momentsOf, resizes, stepText } from "./chain.js";
import { byId } from "./dom.js";
import { sizeAfter } from "./geometry.js";
import { render } from "./server.js";

/** @typedef {import("./chain.js").Chain} Chain
 * @typedef {{file: File, small: Blob, scale: number, width: number, height: number, layered: boolean,
 *     isDrawing: boolean, isFromBlender: boolean, animation?: string}} Picture `layered` says that the file may hold depth
 *     or other passes. `animation` is the format to save a file with several frames in. */

/** In pixels: the longer side of the small copy for drafts, and of a preview that is not at actual size. */
const DRAFT_SIDE = 1280;
const FINAL_SIDE = 2560;
/** How long the controls have to rest before a full render. */
const SETTLE_MS = 200;
/** The formats of previews, chosen to be fast to encode. */
const QUICK = "png:compression=0,depth=8";
const QUICK_ANIMATION = "webp:lossless=yes,effort=0";
/** In seconds: how long playing rests after the last keyframe. */
const REST = 0.7;
/** The marks of a depth map in a HEIF, and in an iPhone's or an Android phone's JPEG. */
const PORTRAIT = /auxid:2|auxiliary:depth|\/depthData\/|\/depthmap\b/;
const NO_CHAIN = { steps: [], linear: false, edge: "clamp" };

/** @param {File} file @returns {Promise<Picture>} */
export async function openPicture(file) {
    const { blob, width, source } = await render(file, NO_CHAIN, QUICK, { maxSide: DRAFT_SIDE });
    const head = await file.slice(0, 4096).text();
    // A small copy would lack an OpenEXR file's passes and light, and a portrait's depth.
    const layered = head.startsWith("v/1\x01") || PORTRAIT.test(await file.text());
    const isDrawing = /<(\w+:)?svg[\s>]/.test(head) || head.startsWith("\x1f");
    const format = head.startsWith("GIF8") ? "gif" : head.startsWith("RIFF") || head.includes("acTL") ? "webp" : "";
    const trial = format && await render(file, { ...NO_CHAIN, animated: true }, QUICK_ANIMATION, { maxSide: 32 });
    const animation = trial && (await trial.blob.slice(0, 64).text()).includes("ANIM") ? format : undefined;
    return {
        file, small: blob, scale: width / source[0], width: source[0], height: source[1], layered, isDrawing, animation,
        isFromBlender: layered && head.includes("BlenderMultiChannel"),
    };
}

const quickFormat = (/** @type {Chain} */ chain) => (chain.animated ? QUICK_ANIMATION : QUICK);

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
    #target;
    #drafting = false;
    #final = new AbortController();
    /** The zoom and the framing steps with which the original was last rendered, as text. */
    #framing = "";

    /** @param {(error: unknown, warning?: string) => void} report */
    constructor(report) {
        this.report = report;
    }

    /** @param {Picture} picture @param {Chain} chain @param {boolean} actual @param {boolean} playing @param {boolean} comparing */
    update(picture, chain, actual, playing, comparing) {
        if (picture !== this.#target?.picture) this.#lay([picture.width, picture.height], picture.small);
        if (picture !== this.#target?.picture) this.#framing = "";
        this.#target = { picture, chain: structuredClone(chain), actual, playing };
        if (comparing) this.#showOriginal(picture, this.#target.chain, actual);
        this.#final.abort();
        this.#final = new AbortController();
        this.#setBusy(true);
        if (!this.#drafting) this.#follow();
    }

    /** @param {number[]} size @param {Blob} [original] to show until there is a result */
    #lay(size, original) {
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

    /** The original goes through the steps that frame the picture, so that it lines up with the result.
     * @param {Picture} picture @param {Chain} chain @param {boolean} actual */
    async #showOriginal(picture, chain, actual) {
        const steps = chain.steps.filter((step) => resizes(step.effect));
        const framing = [actual, ...steps.map((step) => stepText(step))].join(" ");
        if (framing === this.#framing) return;
        this.#framing = framing;
        const wanted = () => this.#target?.picture === picture && this.#framing === framing;
        byId("before").style.visibility = "hidden";
        // A slider that moves asks for many framings, of which only the last is worth a render.
        await new Promise((done) => setTimeout(done, SETTLE_MS));
        try {
            const answer = wanted() && await render(picture.file, { ...chain, steps }, quickFormat(chain), { maxSide: actual ? 0 : FINAL_SIDE });
            if (answer && await show(byId("before"), answer.blob, wanted)) byId("before").style.visibility = "";
        } catch {
            // The result's own request fails in the same way, and says why.
            if (wanted()) this.#framing = "";
        }
    }

    /** Renders drafts until one matches the target. One is in flight at a time, so they come in order. */
    async #follow() {
        this.#drafting = true;
        const start = performance.now();
        let target;
        do {
            target = this.#target;
            if (!target) return;
            const moments = momentsOf(target.chain.steps).filter(Number.isFinite);
            const period = moments.length ? Math.max(...moments, 0) + REST : Infinity;
            await this.#draft(target, target.playing ? ((performance.now() - start) / 1000) % period : 0);
            if (target.playing) await new Promise(requestAnimationFrame);
        } while (target !== this.#target || target.playing);
        this.#drafting = false;
    }

    /** @param {{picture: Picture, chain: Chain, actual: boolean, playing: boolean}} target @param {number} seconds */
    async #draft(target, seconds) {
        const { picture, chain, actual, playing } = target;
        const scale = picture.layered || picture.isDrawing || chain.animated || filesOf(chain.steps).length || momentsOf(chain.steps).length ? 1 : picture.scale;
        const steps = chain.steps.map((step) => draftOf(step, scale));
        const { signal } = this.#final;
        try {
            const answer = await render(scale < 1 ? picture.small : picture.file, { ...chain, steps }, quickFormat(chain), { maxSide: actual ? 0 : FINAL_SIDE, clock: seconds });
            await this.#show(answer, picture, chain, scale, () => picture === this.#target?.picture);
            if (scale === 1 && !signal.aborted) this.#finish("", answer.warning);
        } catch (error) {
            // An error from the small copy would have the wrong sizes in it, so it is left to the full render.
            if ((scale === 1 || playing) && !signal.aborted) this.#finish(error);
            target.playing = false;
        }
        if (scale < 1 && !playing) setTimeout(() => signal.aborted || this.#refine(picture, chain, actual, signal), SETTLE_MS);
    }

    /** @param {Picture} picture @param {Chain} chain @param {boolean} actual @param {AbortSignal} signal */
    async #refine(picture, chain, actual, signal) {
        try {
            const answer = await render(picture.file, chain, QUICK, { maxSide: actual ? 0 : FINAL_SIDE, signal });
            if (await this.#show(answer, picture, chain, 1, () => !signal.aborted)) this.#finish("", answer.warning);
        } catch (error) {
            if (!signal.aborted) this.#finish(error);
        }
    }

    /** @param {unknown} error @param {string} [warning] */
    #finish(error, warning) {
        this.#setBusy(false);
        this.report(error, warning);
    }

    /** @param {import("./server.js").Answer} answer @param {Picture} picture @param {Chain} chain @param {number} scale @param {() => boolean} wanted */
    async #show({ blob, width, height, ms }, picture, chain, scale, wanted) {
        if (!(await show(byId("after"), blob, wanted))) return false;
        // A draft, or a result that was shrunk to fit, does not tell its full size.
        const grown = Math.max(...sizeAfter(chain.steps, [picture.width, picture.height])) / Math.max(width, height);
        this.#lay([width * grown, height * grown]);
        byId("time").value = `${scale < 1 ? "Draft" : "Rendered"} in ${ms} ms`;
        return true;
    }
}
