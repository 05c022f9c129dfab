// The chain that is being built, its text, and its place in the address.

/** @typedef {{name: string, type: string, required: boolean, repeats: boolean, shared: boolean, help: string,
 *     default?: string, unit?: string, min: number, max: number, useful?: number, step?: number, choices?: string[]}} Key
 * @typedef {{name: string, summary: string, example: string, parameters: Key[], extension?: string | null}} Effect
 * @typedef {{effect: Effect, on: boolean, values: Record<string, string[]>}} Step
 * @typedef {{steps: Step[], linear: boolean, edge: string}} Chain
 * @typedef {(key: Key, value: string) => string} Rewrite */

/** The files that image keys name. @type {Map<string, File>} */
export const files = new Map();

/** Returns its name among them, which is numbered if another file has its own. @param {File} file */
export function keepFile(file) {
    for (let copy = 1; ; copy++) {
        const name = copy > 1 ? file.name.replace(/(\.\w+)?$/, `-${copy}$&`) : file.name;
        const other = files.get(name);
        if (other && (other.size !== file.size || other.lastModified !== file.lastModified)) continue;
        files.set(name, file);
        return name;
    }
}

/** @param {Effect} effect */
export function resizes(effect) {
    return !effect.parameters.some((key) => key.shared);
}

/** @param {Step} step @param {string} name */
export function keyOf(step, name) {
    return step.effect.parameters.find((key) => key.name === name);
}

/** @param {Step} step @param {Rewrite} rewrite */
export function stepText(step, rewrite = (_, value) => value) {
    const pairs = step.effect.parameters.flatMap((key) => (step.values[key.name] ?? []).map(
        (value) => `${key.name}=${rewrite(key, value).replace(/[\\,]|^\s|\s$/g, "\\$&")}`));
    return step.effect.name + (pairs.length ? `:${pairs}` : "");
}

/** @param {string} text @param {Effect[]} effects @param {string[]} unknown It gets what is left out.
 * @returns {Step | undefined} */
function parseStep(text, effects, unknown = []) {
    const [name] = text.split(":", 1);
    const effect = effects.find((known) => known.name === name);
    if (!effect) return void unknown.push(name);
    /** @type {Step} */
    const step = { effect, on: true, values: {} };
    for (const [pair] of text.slice(name.length + 1).matchAll(/(?:\\.|[^,\\])+/gs)) {
        const at = pair.indexOf("=");
        const key = at < 0 ? effect.parameters[0] : keyOf(step, pair.slice(0, at));
        if (key) (step.values[key.name] ??= []).push(pair.slice(at + 1).replace(/\\(.)/gs, "$1"));
        else unknown.push(`${name}:${pair}`);
    }
    return step;
}

/** An effect's example, less its files and regions, with lengths grown to suit a large picture.
 * @param {Effect} effect @param {number} scale */
export function exampleStep(effect, scale) {
    const step = parseStep(effect.example, [effect]) ?? { effect, on: true, values: {} };
    for (const key of effect.parameters) {
        if (key.repeats || ["image", "point"].includes(key.type)) delete step.values[key.name];
        else if (key.unit === "pixels" && step.values[key.name]) step.values[key.name] = [scaled(key, step.values[key.name][0], scale)];
    }
    return step;
}

/** A value for a picture that is `scale` times the size.
 * @param {Key} key @param {string} value @param {number} scale */
function scaled(key, value, scale) {
    if (key.type === "region" || key.type === "point")
        return value.split("/").map((part) => (part.includes("%") ? part : parseFloat(part) * scale)).join("/");
    if (key.unit !== "pixels" || value.includes("%")) return value;
    const number = parseFloat(value) * scale;
    return String(Math.max(Math.min(key.type === "integer" ? Math.round(number) : +number.toFixed(2), key.max), key.min));
}

/** The step for a smaller copy of the picture, at a later time.
 * @param {Step} step @param {number} scale @param {number} seconds @returns {Step} */
export function draftOf(step, scale, seconds) {
    const values = { ...step.values };
    for (const key of step.effect.parameters) {
        const given = values[key.name] ?? (Number(key.default) && key.unit === "pixels" ? [String(key.default)] : []);
        values[key.name] = isClock(key) ? [String(parseFloat(given[0] ?? "0") + seconds)] : given.map((value) => (scale === 1 ? value : scaled(key, value, scale)));
    }
    return { ...step, values };
}

/** @param {Key} key */
export function isClock(key) {
    return key.name === "time" && key.unit === "seconds";
}

/** The names of the files that the steps use. @param {Step[]} steps */
export function filesOf(steps) {
    return [...new Set(steps.flatMap((step) => step.effect.parameters.flatMap((key) => (key.type === "image" && step.values[key.name]) || [])))];
}

/** @param {Chain} chain */
export function toAddress(chain) {
    const pairs = chain.steps.map((step) => [step.on ? "effect" : "off", stepText(step)]);
    if (chain.linear) pairs.push(["linear", "yes"]);
    if (chain.edge !== "clamp" || !pairs.length) pairs.push(["edge", chain.edge]);
    return `#${new URLSearchParams(pairs)}`.replace(/%(3A|2C|3D|2F)/g, decodeURIComponent);
}

/** @param {string} hash @param {Effect[]} effects @param {string[]} unknown @returns {Chain} */
export function fromAddress(hash, effects, unknown) {
    const pairs = new URLSearchParams(hash.slice(1));
    const steps = [...pairs].flatMap(([name, text]) => {
        const step = (name === "effect" || name === "off") && parseStep(text, effects, unknown);
        return step ? { ...step, on: name === "effect" } : [];
    });
    return { steps, linear: /^(yes|true|1|)$/i.test(pairs.get("linear") ?? "no"), edge: pairs.get("edge") ?? "clamp" };
}
