// placeholder.mjs TYPE HASH RGBA WIDTH HEIGHT: decodes the hash with the reference decoder, and
// prints the PSNR against what the reference encoder and decoder make of the raw picture.
import { readFileSync } from "node:fs";

const modules = `${process.env.SOURCE}/build/npm/node_modules`;
const [type, hash, path] = process.argv.slice(2);
const [width, height] = process.argv.slice(5).map(Number);
const pixels = new Uint8ClampedArray(readFileSync(path));

let ours, theirs;
if (type === "blurhash") {
    const { encode, decode } = await import(`${modules}/blurhash/dist/index.mjs`);
    ours = decode(hash, 32, 32);
    theirs = decode(encode(pixels, width, height, ...(width < height ? [3, 4] : [4, 3])), 32, 32);
} else {
    const { rgbaToThumbHash, thumbHashToRGBA } = await import(`${modules}/thumbhash/thumbhash.js`);
    ours = thumbHashToRGBA(Buffer.from(hash, "base64")).rgba;
    theirs = thumbHashToRGBA(rgbaToThumbHash(width, height, pixels)).rgba;
}
const squares = ours.reduce((sum, value, i) => sum + (value - theirs[i]) ** 2, 0);
console.log(ours.length === theirs.length ? 10 * Math.log10((255 * 255 * ours.length) / squares) : 0);
