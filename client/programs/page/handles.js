// Regions and points that are drawn, clicked or dragged on the picture, or moved with the arrow keys.
import { dropRival, keyOf, valueOf } from "./chain.js";
import { byId, make } from "./dom.js";

/** @typedef {import("./chain.js").Step} Step
 * @typedef {import("./geometry.js").View} View
 * @typedef {(change: import("./controls.js").Change) => void} Changed
 * @typedef {{name: string, get: () => number[], set: (shares: number[]) => void}} Place
 *     x and y, and for a rectangle its width and height, as shares of the preview. */

/** Sets of keys that together give one rectangle or point. */
const GROUPS = [["left", "top", "width", "height"], ["x", "y"], ["pivot-x", "pivot-y"], ["left", "top"]];
const ARROWS = new Map([["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]]]);
/** A point at 100% would lie past the last pixel. */
const LAST_SHARE = 0.9999;
/** In CSS pixels: a pointer that moves less has clicked. */
const CLICK_SLACK = 5;

/** @param {string} text @param {number} side */
function shareOf(text, side) {
    return parseFloat(text) / (text.includes("%") ? 100 : side);
}

/** Maps a place on the preview to shares of the step's input. @param {number[]} shares @param {View} view */
function toInput(shares, view) {
    const own = view.fromPreview(shares);
    return own.length > 2 ? own : own.map((share) => Math.max(Math.min(share, LAST_SHARE), 0));
}

/** The place for one value of a region key or a point key. The value need not exist until it is set.
 * @param {Step} step @param {string} name @param {number} index @param {View} view @returns {Place} */
function placeOfKey(step, name, index, view) {
    const parts = () => step.values[name]?.[index]?.split("/") ?? [];
    return {
        name: `${name} ${index + 1}`,
        get: () => view.toPreview(parts().slice(0, 4).map((part, at) => shareOf(part, view.size[at % 2]))),
        set: (shares) => {
            const texts = toInput(shares, view).map((share) => `${+(100 * share).toFixed(2)}%`);
            (step.values[name] ??= [])[index] = [...texts, ...parts().slice(4)].join("/");
            dropRival(step, name);
        },
    };
}

/** @param {Step} step @param {View} view @returns {Place[]} */
export function placesOf(step, view) {
    const places = step.effect.parameters.filter((key) => key.type === "region" || key.type === "point").flatMap((key) =>
        (step.values[key.name] ?? []).flatMap((value, index) => (/@|nowhere/.test(value) ? [] : placeOfKey(step, key.name, index, view))));
    // An x in pixels is a distance, not a place.
    const names = GROUPS.find((group) => group.every((name) => keyOf(step, name)) && !(group[0] === "x" && keyOf(step, "x")?.unit));
    const side = (/** @type {number} */ at) => (names && keyOf(step, names[at])?.unit ? view.size[at % 2] : 1);
    if (names) places.push({
        name: names.length > 2 ? "rectangle" : "centre",
        get: () => view.toPreview(names.map((name, at) => shareOf(valueOf(step, name) || (at < 2 ? "50%" : "100%"), side(at)))),
        set: (shares) => toInput(shares, view).forEach((share, at) => {
            step.values[names[at]] = [String(side(at) > 1 ? Math.floor(share * side(at)) : +share.toFixed(3))];
        }),
    });
    return places;
}

/** Makes a click on the picture set the step's focus or centre, and a drag draw a region.
 * @param {Step | undefined} step @param {View} view @param {Changed} changed @param {() => void} [refuseClick] says why a click cannot work */
export function takePointing(step, view, changed, refuseClick) {
    const frame = byId("frame");
    const focus = step?.effect.parameters.find((key) => key.type === "point" && key.name.endsWith("-at"));
    const clicked = step && (focus ? placeOfKey(step, focus.name, 0, view) : placesOf(step, view).find((place) => place.name === "centre"));
    const draws = !!step && !!keyOf(step, "region");
    frame.classList.toggle("pointable", draws || !!clicked);
    frame.onpointerdown = (down) => {
        if (!step || down.target !== byId("after") || down.button !== 0) return;
        const { x, y, width, height } = frame.getBoundingClientRect();
        const at = (/** @type {PointerEvent} */ event) => [(event.clientX - x) / width, (event.clientY - y) / height].map((share) => Math.max(Math.min(share, 1), 0));
        const outline = make("div", { className: "handle held" });
        /** @type {number[] | undefined} */
        let drawn;
        frame.setPointerCapture(down.pointerId);
        frame.onpointermove = (event) => {
            if (!drawn && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < CLICK_SLACK) return;
            const [from, to] = [at(down), at(event)];
            drawn = [Math.min(from[0], to[0]), Math.min(from[1], to[1]), Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])];
            if (draws) byId("handles").append(lay(outline, drawn));
        };
        frame.onpointerup = frame.onpointercancel = (event) => {
            frame.onpointermove = frame.onpointerup = frame.onpointercancel = null;
            outline.remove();
            if (event.type === "pointercancel") return;
            if (!drawn && refuseClick) return refuseClick();
            if (!drawn) clicked?.set(at(down));
            else if (draws && drawn[2] && drawn[3]) placeOfKey(step, "region", step.values.region?.length ?? 0, view).set(drawn);
            changed("rebuilt");
        };
    };
}

/** @param {HTMLElement} element @param {number[]} shares */
function lay(element, shares) {
    ["left", "top", "width", "height"].slice(0, shares.length).forEach((side, at) => element.style.setProperty(side, `${100 * shares[at]}%`));
    return element;
}

/** Moves a place, or with `corner` its far corner, and keeps it inside the picture.
 * @param {number[]} from @param {number[]} by @param {boolean} corner */
function moved(from, by, corner) {
    const to = [...from];
    for (const axis of [0, 1]) {
        const [own, other] = corner ? [axis + 2, axis] : [axis, axis + 2];
        to[own] = Math.max(Math.min(from[own] + by[axis], LAST_SHARE - (from[other] ?? 0)), corner ? 0.01 : 0);
    }
    return to;
}

/** @param {Place} place @param {Changed} changed */
export function handlesFor(place, changed) {
    const isRectangle = place.get().length > 2;
    const follow = () => {
        const [x, y, width, height] = place.get();
        lay(handles[0], place.get());
        if (isRectangle) lay(handles[1], [x + width, y + height]);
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
                follow();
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
    follow();
    return handles;
}
