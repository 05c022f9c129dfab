// A control for each key, from the daemon's description of it.
import { defaultOf, dropRival, FIRST_REGION, keepFile } from "./chain.js";
import { make } from "./dom.js";

/** @typedef {import("./chain.js").Key} Key
 * @typedef {import("./chain.js").Step} Step
 * @typedef {"moving" | "set" | "rebuilt"} Change A slider is moving, a value is set, or the controls have to be rebuilt.
 * @typedef {{id: string, key: Key, value: string, side: number, set: (value: string, change: Change) => void}} Field */

/** In pixels: a key's `useful` length is meant for a picture with this longer side. */
export const USUAL_SIDE = 1000;
const UNITS = new Map([["pixels", "px"], ["degrees", "°"], ["seconds", "s"], ["hertz", "Hz"], ["frames", "fr"]]);
const FIRST_VALUES = new Map([["region", FIRST_REGION], ["point", "50%/50%"]]);

/** @param {Field} field @param {string} className @param {(text: string) => void} [follow] */
function textBox({ id, key, value, set }, className = "", follow) {
    const box = make("input", { id, className, type: "text", value, placeholder: key.default ?? "auto", spellcheck: false });
    box.onchange = () => {
        follow?.(box.value || key.default || "");
        set(box.value.trim(), "set");
    };
    return box;
}

/** @param {Field} field */
function numberControl(field) {
    const { id, key, value, side, set } = field;
    const inPixels = key.unit === "pixels";
    const reach = key.useful ? key.useful * (inPixels ? Math.max(side / USUAL_SIDE, 1) : 1) : inPixels ? side : Infinity;
    const now = parseFloat(value || key.default || "0") || 0;
    const [low, high] = [Math.max(key.min, Math.min(-reach, now)), Math.min(key.max, Math.max(reach, now))];
    const step = key.type === "integer" ? key.step ?? 1 : 10 ** Math.floor(Math.log10((high - low) / 100));
    const box = textBox(field, "", (text) => (slider.value = String(parseFloat(text) || 0)));
    const slider = make("input", {
        id: `${id}-slider`, type: "range", ariaLabel: key.name, step: String(step),
        min: String(+(Math.ceil(low / step) * step).toFixed(6)), max: String(high), value: String(now),
    });
    slider.oninput = () => set((box.value = slider.value), "moving");
    slider.onchange = () => set(slider.value, "set");
    return [slider, box, make("span", { className: "quiet" }, UNITS.get(key.unit ?? "") ?? key.unit ?? "")];
}

/** @param {Field} field */
function choiceControl({ id, key, value, set }) {
    const menu = make("select", { id, className: "span" }, ...(key.choices ?? []).map((choice) => make("option", {}, choice)));
    menu.value = value || key.default || "";
    menu.onchange = () => set(menu.value, "set");
    return [menu];
}

/** @param {Field} field */
function colourControl(field) {
    const { id, key, value, set } = field;
    const well = make("input", { id: `${id}-well`, type: "color", ariaLabel: key.name });
    const opacity = make("input", { id: `${id}-opacity`, type: "range", ariaLabel: `${key.name} opacity`, className: "span", max: "255" });
    const follow = (/** @type {string} */ text) => {
        const typed = text.replace("#", "");
        const digits = typed.length < 6 ? typed.replace(/./g, "$&$&") : typed;
        well.value = `#${digits.padEnd(6, "0").slice(0, 6)}`;
        opacity.value = String(parseInt(digits.slice(6) || "ff", 16));
    };
    const box = textBox(field, "", follow);
    follow(value || key.default || "");
    const take = (/** @type {Change} */ change) => set((box.value = well.value.slice(1) + (+opacity.value).toString(16).padStart(2, "0")), change);
    well.oninput = opacity.oninput = () => take("moving");
    well.onchange = opacity.onchange = () => take("set");
    return [well, box, make("span"), make("span", { className: "quiet" }, "opacity"), opacity];
}

/** @param {Field} field */
function clearButton({ id, key, value, set }) {
    return value ? [make("button", { id: `${id}-clear`, className: "icon", ariaLabel: `Remove ${key.name}`, onclick: () => set("", "rebuilt") }, "×")] : [];
}

/** @param {Field} field */
function fileControl(field) {
    const picker = make("input", { type: "file", hidden: true });
    picker.onchange = () => {
        for (const file of picker.files ?? []) {
            field.set(keepFile(file), "rebuilt");
        }
    };
    return [picker, make("button", { id: field.id, className: "span", onclick: () => picker.click() }, field.value || "Choose a file…"), ...clearButton(field)];
}

/** @param {Field} field */
function placeControl(field) {
    const { id, key, value, set } = field;
    const first = FIRST_VALUES.get(key.type) ?? "";
    return value ? [textBox(field, "span"), ...clearButton(field)]
        : [make("button", { id, className: "span", onclick: () => set(first, "rebuilt") }, `Add a ${key.type}`)];
}

/** @type {Record<string, (field: Field) => HTMLElement[]>} */
const CONTROLS = {
    number: numberControl, integer: numberControl, choice: choiceControl, colour: colourControl,
    image: fileControl, region: placeControl, point: placeControl,
};

/** A row for each of a key's values, and one more if it may repeat.
 * @param {string} prefix @param {Step} step @param {Key} key @param {number} side @param {(change: Change) => void} changed */
export function keyRows(prefix, step, key, side, changed) {
    const given = step.values[key.name] ?? [];
    const values = key.repeats || !given.length ? [...given, ""] : given;
    return values.map((value, index) => {
        const id = `${prefix}-${key.name}-${index}`;
        let hasDroppedRival = false;
        /** @type {Field["set"]} */
        const set = (text, change) => {
            (step.values[key.name] ??= []).splice(index, 1, ...(text ? [text] : []));
            if (text && dropRival(step, key.name)) hasDroppedRival = true;
            // Rebuilding the controls would lose a click that has begun, so do it only if other rows have changed.
            const othersChanged = hasDroppedRival || key.choice_defaults || (key.repeats && (!value || !text));
            changed(change === "set" && othersChanged ? "rebuilt" : change);
        };
        const control = CONTROLS[key.type] ?? ((field) => [textBox(field, "span")]);
        const row = make("div", { className: "key" }, make("label", { htmlFor: id }, key.name), ...control({ id, key: { ...key, default: defaultOf(step, key) }, value, side, set }),
            index === values.length - 1 && make("span", { id: `${prefix}-${key.name}-help`, className: "help" }, key.help));
        row.dataset.key = key.name;
        row.querySelector(`[id="${id}"]`)?.setAttribute("aria-describedby", `${prefix}-${key.name}-help`);
        return row;
    });
}
