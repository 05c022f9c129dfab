// Where the steps that frame a picture (crop, pad, resize, rotate and flip) put each of its points.
import { valueOf } from "./chain.js";

/** @typedef {import("./chain.js").Step} Step
 * @typedef {{size: number[], matrix: DOMMatrix}} Framing The result's size, and the map from the input's pixels to it.
 * @typedef {{size: number[], toPreview: (shares: number[]) => number[], fromPreview: (shares: number[]) => number[]}} View
 *     How a picture of that size lies in the preview. Both functions map a point or a rectangle, in shares of the
 *     width and the height. */

/** @param {Step} step @param {string} name @param {number} side what a percentage is of */
function lengthOf(step, name, side = 1) {
    const text = valueOf(step, name);
    return parseFloat(text) * (text.includes("%") ? side / 100 : 1);
}

/** @param {Step} step @param {number[]} size @returns {Framing} */
function resize(step, size) {
    const box = ["width", "height"].map((name) => lengthOf(step, name) || Infinity);
    const fit = box.every(Number.isFinite) ? valueOf(step, "fit") : "inside";
    const limits = box.map((side, at) => Math.min(side / size[at], /^(yes|true)$/.test(valueOf(step, "enlarge")) ? Infinity : 1));
    const scales = fit === "fill" ? limits : limits.map(() => Math[fit === "cover" ? "max" : "min"](...limits));
    const scaled = size.map((side, at) => side * scales[at]);
    const share = fit === "cover" ? Math.min(scaled[0] / box[0], scaled[1] / box[1], 1) : 1;
    const shown = fit === "inside" || fit === "fill" ? scaled : box.map((side) => share * side);
    const [x, y] = ["x", "y"].map((name, at) => (fit === "cover"
        ? -Math.max(Math.min(lengthOf(step, name) * scaled[at] - shown[at] / 2, scaled[at] - shown[at]), 0) : (shown[at] - scaled[at]) / 2));
    return { size: shown.map(Math.round), matrix: new DOMMatrix([scales[0], 0, 0, scales[1], x, y]) };
}

/** @param {number[]} from @param {number[]} to @param {DOMMatrix} matrix @returns {Framing} */
function aboutMiddle(from, to, matrix) {
    return { size: to, matrix: new DOMMatrix().translate(to[0] / 2, to[1] / 2).multiply(matrix).translate(-from[0] / 2, -from[1] / 2) };
}

/** @type {Record<string, (step: Step, size: number[]) => Framing>} */
const FRAMINGS = {
    resize,
    crop: (step, size) => {
        const start = ["left", "top"].map((name, at) => lengthOf(step, name, size[at]));
        return {
            size: ["width", "height"].map((name, at) => Math.round(Math.min(lengthOf(step, name, size[at]) || Infinity, size[at] - start[at]))),
            matrix: new DOMMatrix().translate(-start[0], -start[1]),
        };
    },
    pad: (step, size) => aboutMiddle(size, size.map((side) => side + 2 * lengthOf(step, "size")), new DOMMatrix()),
    rotate: (step, size) => aboutMiddle(size, lengthOf(step, "angle") % 180 ? size.toReversed() : size, new DOMMatrix().rotate(lengthOf(step, "angle"))),
    flip: (step, size) => aboutMiddle(size, size, valueOf(step, "axis") === "y" ? new DOMMatrix().flipY() : new DOMMatrix().flipX()),
};

/** @param {Step[]} steps @param {number[]} size */
function framingOf(steps, size) {
    return steps.reduce((before, step) => {
        const own = FRAMINGS[step.effect.name]?.(step, before.size);
        return own ? { size: own.size, matrix: own.matrix.multiply(before.matrix) } : before;
    }, { size, matrix: new DOMMatrix() });
}

/** @param {Step[]} steps @param {number[]} size */
export function sizeAfter(steps, size) {
    return framingOf(steps, size).size;
}

/** @param {DOMMatrix} matrix @param {number[]} place a point, or a rectangle */
function carry(matrix, [x, y, width, height]) {
    const a = matrix.transformPoint({ x, y });
    if (width === undefined) return [a.x, a.y];
    const b = matrix.transformPoint({ x: x + width, y: y + height });
    return [Math.min(a.x, b.x), Math.min(a.y, b.y), Math.abs(b.x - a.x), Math.abs(b.y - a.y)];
}

/** @param {Step[]} steps that lie between a picture and the preview @param {number[]} size the picture's @returns {View} */
export function viewThrough(steps, size) {
    const framing = framingOf(steps, size);
    const matrix = new DOMMatrix().scale(1 / framing.size[0], 1 / framing.size[1]).multiply(framing.matrix).scale(size[0], size[1]);
    return { size, toPreview: (shares) => carry(matrix, shares), fromPreview: (shares) => carry(matrix.inverse(), shares) };
}
