// The chain that is being built, its text, and its place in the address.

/** @typedef {{name: string, type: string, required: boolean, repeats: boolean, shared: boolean, help: string,
 *     default?: string, unit?: string, min: number, max: number, useful?: number, step?: number, choices?: string[],
 *     choice_defaults?: string[]}} Key
 * @typedef {{name: string, summary: string, example: string, parameters: Key[], extension?: string | null}} Effect
 * @typedef {{effect: Effect, on: boolean, values: Record<string, string[]>}} Step
 * @typedef {{steps: Step[], linear: boolean, edge: string, animated?: boolean}} Chain
 * @typedef {{name: string, pairs: string[][], error?: string}} Parsed An effect's text, as the gateway reads it.
 * @typedef {(key: Key, value: string) => string} Rewrite */

export const FIRST_REGION = "30%/30%/40%/40%";

/** The files that image keys name. @type {Map<string, File>} */
export const files = new Map();

/** Adds a file to `files`, and returns its name there, which is numbered if another file has taken it. @param {File} file */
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

/** A key's default, which a choice such as `look` or `engine` may have changed. @param {Step} step @param {Key} key */
export function defaultOf(step, key) {
    const sets = step.effect.parameters.map((choice) => choice.choice_defaults?.[choice.choices?.indexOf(step.values[choice.name]?.[0]) ?? -1]);
    return sets.join().split(",").find((pair) => pair.startsWith(`${key.name}=`))?.slice(key.name.length + 1) ?? key.default;
}

/** Clears the key that competes with `name`, as `focus-at` does with `focus`, so that the one used last wins.
 * Returns whether that key was set. @param {Step} step @param {string} name */
export function dropRival(step, name) {
    const rival = name.endsWith("-at") ? name.slice(0, -3) : `${name}-at`;
    return !!step.values[rival]?.length && delete step.values[rival];
}

/** The value in force, or "". @param {Step} step @param {string} name */
export function valueOf(step, name) {
    const key = keyOf(step, name);
    return step.values[name]?.[0] ?? (key && defaultOf(step, key)) ?? "";
}

/** @param {Parsed} parsed @param {Effect[]} effects @param {string[]} unknown Collects the effects and keys that are left out.
 * @returns {Step | undefined} */
export function stepFrom({ name, pairs, error }, effects, unknown = []) {
    const effect = effects.find((known) => known.name === name);
    if (!effect) return void unknown.push(error ?? name);
    /** @type {Step} */
    const step = { effect, on: true, values: {} };
    for (const [keyName, value] of pairs) {
        const key = keyOf(step, keyName);
        if (key) (step.values[keyName] ??= []).push(key.choices?.find((choice) => choice === value.toLowerCase()) ?? value);
        else unknown.push(`${name}:${keyName}=${value}`);
    }
    return step;
}

/** A new step from an effect's example, without its files and regions, with lengths grown to suit a large picture.
 * @param {Step} example @param {number} scale */
export function startFrom(example, scale) {
    const step = { ...example, values: structuredClone(example.values) };
    for (const key of step.effect.parameters) {
        if (key.repeats || ["image", "point"].includes(key.type)) delete step.values[key.name];
        else if (key.unit === "pixels" && step.values[key.name]) step.values[key.name] = [scaled(key, step.values[key.name][0], scale)];
    }
    // A bevel shows only at the edge of a region.
    if (keyOf(step, "bevel")) step.values.region = [FIRST_REGION];
    return step;
}

/** Scales a key's value for a picture that is `scale` times the size.
 * @param {Key} key @param {string} value @param {number} scale */
function scaled(key, value, scale) {
    if (key.type === "region" || key.type === "point")
        return value.split("/").map((part) => (part.includes("%") ? part : parseFloat(part) * scale)).join("/");
    if (key.unit !== "pixels" || value.includes("%")) return value;
    const number = parseFloat(value) * scale;
    return String(Math.max(Math.min(key.type === "integer" ? Math.round(number) : +number.toFixed(2), key.max), key.min));
}

/** The step for a smaller copy of the picture. @param {Step} step @param {number} scale @returns {Step} */
export function draftOf(step, scale) {
    if (scale === 1) return step;
    const values = { ...step.values };
    for (const key of step.effect.parameters) {
        const fallback = defaultOf(step, key) ?? "";
        values[key.name] = (values[key.name] ?? (Number(fallback) && key.unit === "pixels" ? [fallback] : [])).map((value) => scaled(key, value, scale));
    }
    return { ...step, values };
}

/** The times, in seconds, of the steps' keyframes and of their `from` and `until`. @param {Step[]} steps */
export function momentsOf(steps) {
    return steps.flatMap((step) => step.effect.parameters.flatMap((key) => (key.type === "image" ? [] : step.values[key.name] ?? []).flatMap(
        (value) => (key.shared && key.unit === "seconds" ? [value] : value.split("@").slice(1)))))
        .map((time) => time.split("~")[0]).map((time) => time.split(":").reduce((sum, part) => 60 * sum + parseFloat(part), 0) / (time.includes("ms") ? 1000 : 1));
}

/** Whether the result depends on the clock. @param {Step[]} steps */
export function isTimed(steps) {
    return momentsOf(steps).length > 0 || steps.some((step) => keyOf(step, "time"));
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

/** @param {string} hash @param {(texts: string[]) => Promise<Parsed[]>} parse @param {Effect[]} effects @param {string[]} unknown
 * @returns {Promise<Chain>} */
export async function fromAddress(hash, parse, effects, unknown) {
    const pairs = new URLSearchParams(hash.slice(1));
    const listed = [...pairs].filter(([name]) => name === "effect" || name === "off");
    const steps = (await parse(listed.map(([, text]) => text))).flatMap((parsed, index) => {
        const step = stepFrom(parsed, effects, unknown);
        return step ? { ...step, on: listed[index][0] === "effect" } : [];
    });
    return { steps, linear: /^(yes|true|1|)$/i.test(pairs.get("linear") ?? "no"), edge: pairs.get("edge") ?? "clamp" };
}
