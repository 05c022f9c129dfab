// The dialog that downloads the result, or gives the request as code.
import { stepText } from "./chain.js";
import { keyRows } from "./controls.js";
import { byId, make, messageOf, refill } from "./dom.js";
import { render, watch } from "./server.js";
import { snippets } from "./snippets.js";

const ANIMATED_FORMATS = ["gif", "webp"];

/** @param {import("./chain.js").Effect[]} formats
 * @param {() => {file: File, chain: import("./chain.js").Chain, source?: string, animation?: string} | undefined} current */
export function setUpExporter(formats, current) {
    /** @type {import("./chain.js").Step[]} */
    const choices = formats.filter((format) => format.extension).map((effect) => ({ effect, on: true, values: {} }));
    const menu = /** @type {HTMLSelectElement} */ (byId("format"));
    menu.append(...choices.map(({ effect }) => make("option", {}, effect.name)));

    const request = () => {
        const { file, chain, source } = current() ?? { file: new File([], ""), chain: { steps: [], linear: false, edge: "clamp" } };
        const choice = choices[menu.selectedIndex];
        return { file, chain, source, input: file.name, output: `${file.name.replace(/\.\w+$/, "")}-blurd.${choice.effect.extension}`, format: stepText(choice) };
    };
    /** @param {import("./controls.js").Change} change */
    const update = (change) => {
        const choice = choices[menu.selectedIndex];
        if (change === "rebuilt") refill(byId("options"), choice.effect.parameters.flatMap((key) => keyRows("option", choice, key, 0, update)));
        byId("snippet").textContent = snippets[byId("language").value](request());
        byId("copy").textContent = "Copy";
        byId("export-error").textContent = current()?.animation && !ANIMATED_FORMATS.includes(choice.effect.name)
            ? `This format keeps only the first frame. Choose ${ANIMATED_FORMATS.join(" or ")} to keep them all.` : "";
    };

    menu.onchange = byId("language").onchange = () => update("rebuilt");
    byId("export").onclick = () => {
        const animation = current()?.animation;
        if (animation && !ANIMATED_FORMATS.includes(menu.value)) menu.value = choices.some(({ effect }) => effect.name === animation) ? animation : "webp";
        update("rebuilt");
        /** @type {HTMLDialogElement} */ (byId("exporter")).showModal();
    };
    byId("copy").onclick = async () => {
        // A page that is not on localhost or HTTPS has no clipboard, so the text is selected too.
        getSelection()?.selectAllChildren(byId("snippet"));
        await navigator.clipboard?.writeText(byId("snippet").textContent ?? "");
        byId("copy").textContent = navigator.clipboard ? "Copied" : "Selected";
    };
    watch.addEventListener("late", () => (byId("export-error").textContent = "blurd-http is slow to answer. Wait, or press Download again."));
    byId("download").onclick = async () => {
        const { file, chain, format, output } = request();
        byId("download").textContent = "Rendering…";
        try {
            const { blob, warning } = await render(file, chain, format);
            const link = make("a", { href: URL.createObjectURL(blob), download: output });
            link.click();
            setTimeout(() => URL.revokeObjectURL(link.href), 60000);
            byId("export-error").textContent = warning;
        } catch (error) {
            byId("export-error").textContent = messageOf(error);
        }
        byId("download").textContent = "Download";
    };
}
