// placeholder.mjs TYPE HASH RGBA WIDTH HEIGHT: decodes the hash with the reference decoder, and
// prints by how many dB it is nearer to the raw picture than the reference encoder's hash is.
// The two hashes need not be alike: the BlurHash encoder clips its large negative terms.
import { readFileSync } from "node:fs";

const modules = `${process.env.SOURCE}/build/npm/node_modules`;
const { encode, decode } = await import(`${modules}/blurhash/dist/index.mjs`);
const { rgbaToThumbHash, thumbHashToRGBA } = await import(`${modules}/thumbhash/thumbhash.js`);
const [type, hash, path] = process.argv.slice(2);
const [width, height] = process.argv.slice(5).map(Number);
const pixels = new Uint8ClampedArray(readFileSync(path));

// A BlurHash approximates light, and a ThumbHash stored values.
function value(rgba, pixel, channel) {
    const stored = rgba[4 * pixel + channel] / 255;
    const alpha = channel < 3 ? rgba[4 * pixel + 3] / 255 : 1;
    return alpha * (type === "blurhash" ? stored ** 2.2 : stored);
}

function error({ w, h, rgba }) {
    let sum = 0;
    for (let i = 0; i < width * height; i++) {
        const x = Math.floor((((i % width) + 0.5) * w) / width);
        const y = Math.floor(((Math.floor(i / width) + 0.5) * h) / height);
        for (let c = 0; c < 4; c++) sum += (value(pixels, i, c) - value(rgba, y * w + x, c)) ** 2;
    }
    return sum;
}

const terms = width < height ? [3, 4] : [4, 3];
const [ours, theirs] =
    type === "blurhash"
        ? [hash, encode(pixels, width, height, ...terms)].map((text) => ({
              w: width,
              h: height,
              rgba: decode(text, width, height),
          }))
        : [Buffer.from(hash, "base64"), rgbaToThumbHash(width, height, pixels)].map(thumbHashToRGBA);
console.log(10 * Math.log10(error(theirs) / error(ours)));
