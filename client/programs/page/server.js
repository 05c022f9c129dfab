// Requests to blurd-http.
import { files, filesOf, stepText } from "./chain.js";

/** @typedef {import("./chain.js").Chain} Chain
 * @typedef {{blob: Blob, width: number, height: number, source: number[], ms: number, warning: string}} Answer */

/** After this long with no answer, the user is told. The request goes on, since a render may be that slow. */
const OVERDUE_MS = 10000;

/** A failure that is no fault of the request's, which may work if it is made again. */
export class Trouble extends Error {}

let attempt = new AbortController();

/** Aborts every request in flight. */
export function giveUp() {
    attempt.abort();
    attempt = new AbortController();
}

/** Tells its listeners, by "late" and "answered", whether any request is overdue. */
export const watch = new EventTarget();
let overdue = 0;

/** Resolves to an answer from blurd-http itself, with its body read, or rejects with words for the user.
 * @param {string} url @param {RequestInit} options */
async function ask(url, options = {}) {
    const signal = AbortSignal.any([attempt.signal, ...(options.signal ? [options.signal] : [])]);
    let isOverdue = false;
    const timer = setTimeout(() => {
        [isOverdue, overdue] = [true, overdue + 1];
        watch.dispatchEvent(new Event("late"));
    }, OVERDUE_MS);
    const { response, blob } = await fetch(url, { ...options, signal }).then(async (answer) => ({ response: answer, blob: await answer.blob() })).catch(() => {
        throw signal.aborted ? signal.reason : new Trouble("blurd-http does not answer. Is it still running?");
    }).finally(() => {
        clearTimeout(timer);
        if (isOverdue && --overdue === 0) watch.dispatchEvent(new Event("answered"));
    });
    if (response.ok && blob.type !== "text/html") return { headers: response.headers, blob };
    const { message } = await blob.text().then(JSON.parse).catch(() => ({}));
    if (!message) throw new Trouble(`Something other than blurd-http answered, with status ${response.status}. A proxy in front of it may be failing.`);
    throw new (response.status >= 500 ? Trouble : Error)(message);
}

/** @param {string} url */
export async function getFile(url) {
    return (await ask(url)).blob;
}

/** @returns {Promise<{effects: import("./chain.js").Effect[], formats: import("./chain.js").Effect[]}>} */
export async function describe() {
    return JSON.parse(await (await getFile("v1/effects")).text());
}

/** @param {string[]} texts @returns {Promise<import("./chain.js").Parsed[]>} */
export async function parse(texts) {
    return JSON.parse(await (await getFile(`parse?${new URLSearchParams(texts.map((text) => ["effect", text]))}`)).text());
}

/** A form's text fields, in which each file is named by its part. @param {Chain} chain @param {string} format */
export function fieldsOf(chain, format) {
    const names = filesOf(chain.steps);
    const fields = chain.steps.map((step) => ["effect", stepText(step, (key, value) => (key.type === "image" ? `file${names.indexOf(value)}` : value))]);
    if (chain.linear) fields.push(["linear", "true"]);
    if (chain.animated) fields.push(["animated", "true"]);
    if (chain.edge !== "clamp") fields.push(["edge", chain.edge]);
    return [...fields, ["format", format]];
}

/** @param {Blob} picture @param {Chain} chain @param {string} format
 * @param {{maxSide?: number, clock?: number, signal?: AbortSignal}} options The result is shrunk to fit a square of `maxSide` pixels.
 * @returns {Promise<Answer>} */
export async function render(picture, chain, format, { maxSide, clock, signal } = {}) {
    const body = new FormData();
    body.append("image", picture, "picture");
    for (const [index, name] of filesOf(chain.steps).entries()) {
        const file = files.get(name);
        const step = chain.steps.find((one) => filesOf([one]).includes(name));
        if (!file) throw new Error(`${step?.effect.name}: choose the file ${name} again; an address holds only its name`);
        body.append(`file${index}`, file, "picture");
    }
    for (const [name, value] of fieldsOf(chain, format)) body.append(name, value);
    if (maxSide) body.append("effect", `resize:width=${maxSide},height=${maxSide},enlarge=no`);
    if (clock) body.append("clock", clock.toFixed(3));
    const { headers, blob } = await ask("v1/render", { method: "POST", body, signal });
    const header = (/** @type {string} */ name) => headers.get(name) ?? "";
    return {
        blob,
        width: +header("Blurd-Width"),
        height: +header("Blurd-Height"),
        source: [+header("Blurd-Source-Width"), +header("Blurd-Source-Height")],
        ms: +header("Server-Timing").split("=")[1],
        warning: header("Blurd-Warning"),
    };
}
