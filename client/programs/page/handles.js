// Regions and points that are dragged on the picture, or moved with the arrow keys.
import { keyOf } from "./chain.js";
import { byId, make } from "./dom.js";

/** @typedef {import("./chain.js").Step} Step
 * @typedef {{name: string, get: () => number[], set: (shares: number[]) => void}} Place
 *     x and y, and for a rectangle its width and height, as shares of the picture. */

/** Keys that are one place together. */
const GROUPS = [["left", "top", "width", "height"], ["x", "y"], ["pivot-x", "pivot-y"], ["left", "top"]];
const ARROWS = new Map([["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]]]);

/** @param {string} text @param {number} side */
function shareOf(text, side) {
    return parseFloat(text) / (text.includes("%") ? 100 : side);
}

/** @param {Step} step @param {() => number[]} size @returns {Place[]} */
export function placesOf(step, size) {
    /** @type {Place[]} */
    const places = step.effect.parameters.filter((key) => key.type === "region" || key.type === "point").flatMap((key) =>
        (step.values[key.name] ?? []).map((_, index, values) => ({
            name: `${key.name} ${index + 1}`,
            get: () => values[index].split("/", 4).map((part, at) => shareOf(part, size()[at % 2])),
            set: (shares) => {
                values[index] = [...shares.map((share) => `${+(100 * share).toFixed(1)}%`), ...values[index].split("/").slice(4)].join("/");
            },
        })));
    // An x in pixels is a distance, not a place.
    const names = GROUPS.find((group) => group.every((name) => keyOf(step, name)) && !(group[0] === "x" && keyOf(step, "x")?.unit));
    const side = (/** @type {number} */ at) => (names && keyOf(step, names[at])?.unit ? size()[at % 2] : 1);
    if (names) places.push({
        name: names.length > 2 ? "rectangle" : "centre",
        get: () => names.map((name, at) => shareOf(step.values[name]?.[0] ?? keyOf(step, name)?.default ?? (at < 2 ? "50%" : "100%"), side(at))),
        set: (shares) => names.forEach((name, at) => {
            step.values[name] = [String(side(at) > 1 ? Math.floor(shares[at] * side(at)) : +shares[at].toFixed(3))];
        }),
    });
    return places;
}

/** Moves a place, or with `corner` its far corner, within the picture.
 * @param {number[]} from @param {number[]} by @param {boolean} corner */
function moved(from, by, corner) {
    const to = [...from];
    for (const axis of [0, 1]) {
        const [own, other] = corner ? [axis + 2, axis] : [axis, axis + 2];
        to[own] = Math.max(Math.min(from[own] + by[axis], 0.9999 - (from[other] ?? 0)), corner ? 0.01 : 0);
    }
    return to;
}

/** @param {Place} place @param {(change: import("./controls.js").Change) => void} changed */
export function handlesFor(place, changed) {
    const isRectangle = place.get().length > 2;
    const lay = () => {
        const [x, y, width, height] = place.get().map((share) => 100 * share);
        Object.assign(handles[0].style, { left: `${x}%`, top: `${y}%` }, isRectangle && { width: `${width}%`, height: `${height}%` });
        if (isRectangle) Object.assign(handles[1].style, { left: `${x + width}%`, top: `${y + height}%` });
    };
    const handles = (isRectangle ? [false, true] : [false]).map((corner) => {
        const label = `${corner ? "Resize" : "Move"} ${place.name}`;
        const handle = make("button", { id: label.replaceAll(" ", "-"), ariaLabel: label, className: `handle ${corner ? "point corner" : isRectangle ? "" : "point"}` });
        handle.onpointerdown = (down) => {
            const from = place.get();
            const { width, height } = byId("frame").getBoundingClientRect();
            handle.classList.add("held");
            handle.setPointerCapture(down.pointerId);
            handle.onpointermove = ({ clientX, clientY }) => {
                place.set(moved(from, [(clientX - down.clientX) / width, (clientY - down.clientY) / height], corner));
                lay();
                changed("moving");
            };
        };
        handle.onpointerup = handle.onpointercancel = () => changed("rebuilt");
        handle.onkeydown = (event) => {
            const by = ARROWS.get(event.key)?.map((sign) => sign * (event.shiftKey ? 0.1 : 0.01));
            if (!by) return;
            event.preventDefault();
            place.set(moved(place.get(), by, corner));
            changed("rebuilt");
        };
        return handle;
    });
    lay();
    return handles;
}
