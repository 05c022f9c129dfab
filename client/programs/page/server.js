// Requests to blurd-http.
import { files, filesOf, stepText } from "./chain.js";

/** @typedef {import("./chain.js").Chain} Chain
 * @typedef {{blob: Blob, width: number, height: number, source: number[], ms: number, warning: string}} Answer */

/** A form's text fields, in which each file is named by its part. @param {Chain} chain @param {string} format */
export function fieldsOf(chain, format) {
    const names = filesOf(chain.steps);
    const fields = chain.steps.map((step) => ["effect", stepText(step, (key, value) => (key.type === "image" ? `file${names.indexOf(value)}` : value))]);
    if (chain.linear) fields.push(["linear", "true"]);
    if (chain.edge !== "clamp") fields.push(["edge", chain.edge]);
    return [...fields, ["format", format]];
}

/** @param {Blob} picture @param {Chain} chain @param {string} format
 * @param {{within?: number, signal?: AbortSignal}} options `within` is a square that the result is shrunk to fit.
 * @returns {Promise<Answer>} */
export async function render(picture, chain, format, { within, signal } = {}) {
    const body = new FormData();
    body.append("image", picture, "picture");
    for (const [index, name] of filesOf(chain.steps).entries()) {
        const file = files.get(name);
        const step = chain.steps.find((one) => filesOf([one]).includes(name));
        if (!file) throw new Error(`${step?.effect.name}: choose the file ${name} again; an address holds only its name`);
        body.append(`file${index}`, file, "picture");
    }
    for (const [name, value] of fieldsOf(chain, format)) body.append(name, value);
    if (within) body.append("effect", `resize:width=${within},height=${within}`);
    const response = await fetch("v1/render", { method: "POST", body, signal }).catch(() => {
        throw new Error("blurd-http does not answer. Is it still running?");
    });
    if (!response.ok) throw new Error((await response.json()).message);
    const header = (/** @type {string} */ name) => response.headers.get(name) ?? "";
    return {
        blob: await response.blob(),
        width: +header("Blurd-Width"),
        height: +header("Blurd-Height"),
        source: [+header("Blurd-Source-Width"), +header("Blurd-Source-Height")],
        ms: +header("Server-Timing").split("=")[1],
        warning: header("Blurd-Warning"),
    };
}
