// Holds the chain and the picture, and keeps the cards, the address and the preview in step with them.
import { fromAddress, isTimed, keyOf, resizes, startFrom, stepFrom, stepText, toAddress } from "./chain.js";
import { keyRows, USUAL_SIDE } from "./controls.js";
import { byId, make, messageOf, refill } from "./dom.js";
import { setUpExporter } from "./exporter.js";
import { sizeAfter, viewThrough } from "./geometry.js";
import { handlesFor, placesOf, takePointing } from "./handles.js";
import { keepPhoto, keptPhoto } from "./keeping.js";
import { persist, tell } from "./notice.js";
import { openPicture, Preview } from "./preview.js";
import { describe, getFile, parse } from "./server.js";

/** @typedef {import("./chain.js").Step} Step */

/** Changes to one slider or handle that come closer together are one entry in the history. */
const RUN_MS = 700;
const DEMO = "#effect=zoom:amount=0.16,x=0.7,y=0.44";
const SAMPLE = "sample.png";

const { effects, formats } = await persist(describe);
const examples = (await persist(() => parse(effects.map((effect) => effect.example)))).flatMap((parsed) => stepFrom(parsed, effects) ?? []);
const preview = new Preview(report);
const kept = await keptPhoto();
/** What an empty address stands for. The demo is for the sample alone. */
let firstAddress = kept instanceof File ? "#edge=clamp" : DEMO;
const beganWithDemo = !location.hash && firstAddress === DEMO;
/** What the address holds that the daemon lacks. @type {string[]} */
let unknown = [];
const readAddress = () => persist(() => fromAddress(location.hash || firstAddress, parse, effects, (unknown = [])));
let chain = await readAddress();
/** The control that made the last entry in the history, and when. */
let lastEntry = { id: "", time: 0 };
/** The step whose keys show. @type {Step | undefined} */
let open = chain.steps[0];
/** Whether the preview stops before the open step, which frames the picture, so that its frame can be dragged. */
let placing = false;
/** @type {import("./preview.js").Picture | undefined} */
let picture;
/** @type {File | undefined} */
let opening;
/** @type {File | undefined} */
let sample;

const isPressed = (/** @type {string} */ id) => byId(id).ariaPressed === "true";
const longerSide = () => (picture ? Math.max(picture.width, picture.height) : USUAL_SIDE);
const enabled = (/** @type {Step[]} */ steps) => ({ ...chain, steps: steps.filter((step) => step.on), animated: !!picture?.animation });

/** How the step's input lies in the preview. @param {Step} step */
function viewOf(step) {
    const index = chain.steps.indexOf(step);
    const size = sizeAfter(enabled(chain.steps.slice(0, index)).steps, [picture?.width ?? 1, picture?.height ?? 1]);
    return viewThrough(placing ? [] : enabled(chain.steps.slice(index)).steps, size);
}

/** Puts a message beside the effect that it names, and there beside the key. @param {unknown} failure @param {string} warning */
function report(failure, warning = "") {
    const error = failure ? messageOf(failure) : "";
    byId("partial").hidden = !placing && !error;
    byId("partial").textContent = error ? "The preview is out of date." : `This is the picture before ${open?.effect.name}. The download has every effect.`;
    for (const old of byId("steps").querySelectorAll(".error")) old.remove();
    for (const old of byId("steps").querySelectorAll(".failed")) old.classList.remove("failed");
    const message = error || warning || (unknown.length ? `Left out of the address, as unknown: ${unknown.join(", ")}` : "");
    const named = chain.steps.filter((step) => step.on && message.startsWith(`${step.effect.name}: `));
    const quoted = named.find((step) => stepText(step).split(/[:,]/).some((pair) => pair.includes("=") && message.includes(`${pair} `)));
    const step = quoted ?? named.find((one) => one === open) ?? named[0];
    tell(step ? "" : message, failure, refresh);
    if (!step) return;
    const card = byId("steps").children[chain.steps.indexOf(step)];
    const [key] = message.slice(step.effect.name.length + 2).split(/[ =:]/, 1);
    const row = [...card.querySelectorAll(".key")].find((one) => one.getAttribute("data-key") === key && one.checkVisibility());
    const line = make("p", { className: "error", role: "alert" }, message);
    card.classList.toggle("failed", !!error);
    if (row) row.append(line);
    else card.firstElementChild?.after(line);
}

/** @param {Step} step @param {number} index */
function cardFor(step, index) {
    const { name, summary, parameters } = step.effect;
    const prefix = `step${index}`;
    /** @param {string} id @param {string} label @param {string} symbol @param {boolean} disabled @param {() => void} act */
    const action = (id, label, symbol, disabled, act) => make("button", {
        id: `${prefix}-${id}`, className: "icon", ariaLabel: `${label} ${name}`, title: label, disabled, onclick: act,
    }, symbol);
    const move = (/** @type {number} */ by) => {
        chain.steps.splice(index + by, 0, ...chain.steps.splice(index, 1));
        changed("rebuilt");
        byId(`step${index + by}-title`).focus();
    };
    const remove = () => {
        chain.steps.splice(index, 1);
        changed("rebuilt");
        byId("add").focus();
    };
    const toggle = (/** @type {() => void} */ act) => () => {
        act();
        changed("rebuilt");
    };
    const head = make("div", { className: "head" },
        make("input", { id: `${prefix}-on`, type: "checkbox", checked: step.on, ariaLabel: `Apply ${name}`, onchange: toggle(() => (step.on = !step.on)) }),
        make("button", {
            id: `${prefix}-title`, className: "title", ariaExpanded: String(step === open),
            onclick: toggle(() => ([open, placing] = [step === open ? undefined : step, false])),
        }, name, step !== open && make("span", { className: "quiet" }, stepText(step).slice(name.length + 1))),
        action("up", "Move up", "↑", index === 0, () => move(-1)),
        action("down", "Move down", "↓", index === chain.steps.length - 1, () => move(1)),
        action("remove", "Remove", "×", false, remove));
    const card = make("li", { className: `step ${step === open ? "open" : ""} ${step.on ? "" : "off"}` }, head);
    if (step !== open) return card;

    const rows = (/** @type {boolean} */ shared) => parameters.filter((key) => key.shared === shared).flatMap((key) => keyRows(prefix, step, key, longerSide(), changed));
    const isConfined = parameters.some((key) => key.shared && step.values[key.name]?.length);
    card.append(make("p", { className: "quiet" }, summary));
    if (resizes(step.effect) && placesOf(step, viewOf(step)).length)
        card.append(make("button", { id: "placing", ariaPressed: String(placing), onclick: toggle(() => (placing = !placing)) }, "Place it on the picture"));
    card.append(...rows(false));
    if (!resizes(step.effect))
        card.append(make("details", { id: `${prefix}-part`, open: isConfined || !!document.querySelector(`#${prefix}-part[open]`) }, make("summary", { id: `${prefix}-summary` }, "Only in a part"), ...rows(true)));
    return card;
}

function rebuild() {
    if (open && !chain.steps.includes(open)) open = undefined;
    placing &&= !!open?.on && resizes(open.effect);
    refill(byId("steps"), chain.steps.map(cardFor));
    byId("linear").checked = chain.linear;
    byId("edge").value = chain.edge;
    byId("play").hidden = !isTimed(enabled(chain.steps).steps);
    layHandles();
}

function layHandles() {
    const step = open?.on && (placing || !resizes(open.effect)) ? open : undefined;
    const view = step ? viewOf(step) : viewThrough([], [1, 1]);
    refill(byId("handles"), (step ? placesOf(step, view) : []).flatMap((place) => handlesFor(place, changed)));
    const lacksDepth = !!step && !!keyOf(step, "focus-at") && !step.values.depth?.length && !picture?.layered;
    takePointing(step, view, changed, lacksDepth ? () => report("", `${step.effect.name}: depth is needed to focus on a point, so choose a depth map first`) : undefined);
}

function refresh() {
    const shown = enabled(chain.steps.slice(0, placing && open ? chain.steps.indexOf(open) : undefined));
    if (picture) preview.update(picture, shown, isPressed("zoom"), isPressed("play") && !byId("play").hidden, isPressed("compare"));
}

/** Puts the chain in the browser's history. A run of key presses on one slider or handle is one entry. */
function remember() {
    if (toAddress(chain) === (location.hash || firstAddress)) return;
    const entry = { id: document.querySelector("[type=range]:focus, .handle:focus")?.id ?? "", time: performance.now() };
    const continues = entry.id && entry.id === lastEntry.id && entry.time - lastEntry.time < RUN_MS;
    history[continues ? "replaceState" : "pushState"](null, "", toAddress(chain));
    [lastEntry, unknown] = [entry, []];
}

/** @param {import("./controls.js").Change} change */
function changed(change) {
    if (change === "rebuilt") rebuild();
    if (change !== "moving") remember();
    refresh();
}

/** @param {Step} step */
function suitPicture(step) {
    if (picture?.isFromBlender && keyOf(step, "engine")) step.values.engine ??= ["blender"];
    if (picture?.isDrawing && keyOf(step, "enlarge")) step.values.enlarge ??= ["yes"];
    return step;
}

/** Drops the demo once the user opens a picture. A render from Blender with no effect yet gets its motion blur. */
function startOnOwnPicture() {
    if (beganWithDemo && firstAddress === DEMO) chain.steps = chain.steps.filter((step, index) => index > 0 || step.effect.name !== "zoom");
    firstAddress = "#edge=clamp";
    const velocity = examples.find((example) => keyOf(example, "engine"));
    if (!chain.steps.length && picture?.isFromBlender && velocity) chain.steps.push((open = startFrom(velocity, 1)));
}

/** @param {File | undefined} file @param {boolean} isNew false for the one that the page starts with */
async function take(file, isNew = true) {
    if (!file) return;
    opening = file;
    try {
        const opened = await openPicture(file);
        if (opening !== file) return;
        picture = opened;
        if (isNew) {
            startOnOwnPicture();
            chain.steps.forEach(suitPicture);
            remember();
            await keepPhoto(file);
        }
        byId("about").textContent = `${file.name} · ${opened.width} × ${opened.height}${opened.animation ? " · animated" : ""}`;
        rebuild();
        refresh();
    } catch (error) {
        if (opening === file) tell(`${file.name}: ${messageOf(error)}`, error, () => take(file, isNew));
    }
}

/** @param {string} id @param {(pressed: boolean) => void} act */
function onToggle(id, act) {
    byId(id).onclick = () => {
        byId(id).ariaPressed = String(!isPressed(id));
        act(isPressed(id));
    };
}

const gallery = /** @type {HTMLDialogElement} */ (byId("gallery"));
byId("add").onclick = () => {
    // A still picture has no earlier frames to leave a trail.
    const offered = examples.filter(({ effect }) => effect.name !== "trail" || picture?.animation);
    byId("choices").replaceChildren(...offered.map((example) => make("button", {
        onclick: () => {
            [open, placing] = [suitPicture(startFrom(example, Math.max(longerSide() / USUAL_SIDE, 1))), false];
            chain.steps.push(open);
            gallery.close();
            changed("rebuilt");
            byId(`step${chain.steps.length - 1}-title`).focus();
        },
    }, make("strong", {}, example.effect.name), make("span", { className: "quiet" }, example.effect.summary))));
    gallery.showModal();
};
byId("linear").onchange = byId("edge").onchange = () => {
    Object.assign(chain, { linear: byId("linear").checked, edge: byId("edge").value });
    changed("set");
};
onToggle("compare", (pressed) => {
    byId("before").hidden = byId("split").hidden = byId("labels").hidden = !pressed;
    refresh();
});
onToggle("play", refresh);
onToggle("zoom", (pressed) => {
    const stage = byId("stage");
    byId("frame").classList.toggle("actual", pressed);
    stage.scrollTo((stage.scrollWidth - stage.clientWidth) / 2, (stage.scrollHeight - stage.clientHeight) / 2);
    refresh();
});
byId("split").oninput = () => byId("frame").style.setProperty("--split", `${byId("split").value}%`);
byId("after").onload = () => byId("handles").querySelector(".held") || layHandles();
byId("open").onclick = () => byId("file").click();
byId("file").onchange = () => take(byId("file").files?.[0]).then(() => (byId("file").value = ""));
addEventListener("paste", (event) => take(event.clipboardData?.files[0]));
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
        event.preventDefault();
        document.body.classList.toggle("dropping", type === "dragover");
        if (type === "drop") take(event.dataTransfer?.files[0]);
    });
}
addEventListener("popstate", async () => {
    const [index, { hash }] = [open ? chain.steps.indexOf(open) : 0, location];
    document.querySelector("main")?.setAttribute("aria-busy", "true");
    const read = await readAddress();
    if (hash !== location.hash) return;
    chain = read;
    lastEntry = { id: "", time: 0 };
    open = chain.steps[index] ?? chain.steps.at(-1);
    rebuild();
    refresh();
});
setUpExporter(formats, () => picture && {
    file: picture.file, chain: enabled(chain.steps), animation: picture.animation,
    source: picture.file === sample ? new URL(SAMPLE, location.href).href : undefined,
});
rebuild();
if (!(kept instanceof File)) sample = new File([await persist(() => getFile(SAMPLE))], SAMPLE);
if (!opening) await take(kept instanceof File ? kept : sample, false);
if (typeof kept === "string") byId("about").textContent = `This is the sample. The browser did not keep ${kept}, so open it again.`;
