import { exampleStep, fromAddress, isClock, resizes, stepText, toAddress } from "./chain.js";
import { keyRows, USUAL_SIDE } from "./controls.js";
import { byId, make, messageOf, refill } from "./dom.js";
import { setUpExporter } from "./exporter.js";
import { handlesFor, placesOf } from "./handles.js";
import { openPicture, Preview } from "./preview.js";

/** @typedef {import("./chain.js").Step} Step */

const RUN_MS = 700;
const FIRST_ADDRESS = "#effect=zoom:amount=0.16,x=0.7,y=0.44";

/** @returns {Promise<{effects: import("./chain.js").Effect[], formats: import("./chain.js").Effect[]}>} */
async function describe() {
    const response = await fetch("v1/effects");
    byId("notice").textContent = response.ok ? "" : (await response.json()).message;
    return response.ok ? response.json() : new Promise((retry) => setTimeout(retry, 300)).then(describe);
}

const { effects, formats } = await describe();
const preview = new Preview(report);
/** What the address holds that the daemon lacks. @type {string[]} */
let unknown = [];
let chain = fromAddress(location.hash || FIRST_ADDRESS, effects, unknown);
/** The control that made the last entry in the history, and when. */
let lastEntry = { id: "", time: 0 };
/** The step whose keys show. @type {Step | undefined} */
let open = chain.steps[0];
/** The preview stops at the open step, so that its places can be dragged. */
let placing = false;
/** @type {import("./preview.js").Picture | undefined} */
let picture;
/** @type {File | undefined} */
let opening;

const isPressed = (/** @type {string} */ id) => byId(id).ariaPressed === "true";
const longerSide = () => (picture ? Math.max(picture.width, picture.height) : USUAL_SIDE);
const enabled = (/** @type {Step[]} */ steps) => ({ ...chain, steps: steps.filter((step) => step.on) });
/** Whether the result has other coordinates than the step's input. */
const isMoved = (/** @type {Step} */ step) => chain.steps.slice(chain.steps.indexOf(step)).some((later) => later.on && resizes(later.effect));

/** Puts a message beside the effect that it names, and there beside the key. @param {string} error @param {string} warning */
function report(error, warning = "") {
    for (const old of byId("steps").querySelectorAll(".error")) old.remove();
    for (const old of byId("steps").querySelectorAll(".failed")) old.classList.remove("failed");
    const message = error || warning || (unknown.length ? `Left out of the address, as unknown: ${unknown.join(", ")}` : "");
    const named = chain.steps.filter((step) => step.on && message.startsWith(`${step.effect.name}: `));
    const quoted = named.find((step) => stepText(step).split(/[:,]/).some((pair) => pair.includes("=") && message.includes(`${pair} `)));
    const step = quoted ?? named.find((one) => one === open) ?? named[0];
    byId("notice").textContent = step ? "" : message;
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
    if (isMoved(step) && placesOf(step, () => preview.size).length)
        card.append(make("button", { id: "placing", ariaPressed: String(placing), onclick: toggle(() => (placing = !placing)) }, "Place it on the picture"));
    card.append(...rows(false));
    if (!resizes(step.effect))
        card.append(make("details", { id: `${prefix}-part`, open: isConfined || !!document.querySelector(`#${prefix}-part[open]`) }, make("summary", { id: `${prefix}-summary` }, "Only in a part"), ...rows(true)));
    return card;
}

function rebuild() {
    if (open && !chain.steps.includes(open)) open = undefined;
    placing &&= !!open && isMoved(open);
    refill(byId("steps"), chain.steps.map(cardFor));
    byId("linear").checked = chain.linear;
    byId("edge").value = chain.edge;
    byId("play").hidden = !chain.steps.some((step) => step.on && step.effect.parameters.some(isClock));
    layHandles();
}

function layHandles() {
    const places = open?.on && (placing || !isMoved(open)) ? placesOf(open, () => preview.size) : [];
    refill(byId("handles"), places.flatMap((place) => handlesFor(place, changed)));
}

function refresh() {
    const end = placing && open ? chain.steps.indexOf(open) + (resizes(open.effect) ? 0 : 1) : undefined;
    if (picture) preview.update(picture, enabled(chain.steps.slice(0, end)), isPressed("zoom"), isPressed("play") && !byId("play").hidden);
}

/** A run of key presses on one slider or handle is one entry. */
function remember() {
    if (toAddress(chain) === (location.hash || FIRST_ADDRESS)) return;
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

/** @param {File | undefined} file */
async function take(file) {
    if (!file) return;
    opening = file;
    try {
        const opened = await openPicture(file);
        if (opening !== file) return;
        picture = opened;
        byId("about").textContent = `${file.name} · ${picture.width} × ${picture.height}`;
        rebuild();
        refresh();
    } catch (error) {
        if (opening === file) byId("notice").textContent = `${file.name}: ${messageOf(error)}`;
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
byId("choices").append(...effects.map((effect) => make("button", {
    onclick: () => {
        chain.steps.push((open = exampleStep(effect, Math.max(longerSide() / USUAL_SIDE, 1))));
        gallery.close();
        changed("rebuilt");
        byId(`step${chain.steps.length - 1}-title`).focus();
    },
}, make("strong", {}, effect.name), make("span", { className: "quiet" }, effect.summary))));
byId("add").onclick = () => gallery.showModal();
byId("linear").onchange = byId("edge").onchange = () => {
    Object.assign(chain, { linear: byId("linear").checked, edge: byId("edge").value });
    changed("set");
};
onToggle("compare", (pressed) => (byId("before").hidden = byId("split").hidden = !pressed));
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
addEventListener("popstate", () => {
    const index = open ? chain.steps.indexOf(open) : 0;
    chain = fromAddress(location.hash || FIRST_ADDRESS, effects, (unknown = []));
    lastEntry = { id: "", time: 0 };
    open = chain.steps[index] ?? chain.steps.at(-1);
    rebuild();
    refresh();
});
setUpExporter(formats, () => picture && { file: picture.file, chain: enabled(chain.steps) });
rebuild();
await take(new File([await (await fetch("sample.png")).blob()], "sample.png"));
