// The line under the picture that says what went wrong, and its button to try again.
import { byId, messageOf } from "./dom.js";
import { giveUp, Trouble, watch } from "./server.js";

const LATE = "blurd-http has not answered for some time. It may be busy with a large picture, or hung.";
/** The pause between tries. A gateway that has only just started has no daemon for a moment. */
const RETRY_MS = 1000;

/** Whether the retry button aborted the request, which its caller then has to make again. */
const isGivenUp = (/** @type {unknown} */ error) => error instanceof DOMException && error.name === "AbortError";

/** @param {string} message @param {(() => void) | null} act */
function offer(message, act) {
    byId("notice").textContent = message;
    byId("retry").hidden = !act;
    byId("retry").onclick = () => {
        offer("", null);
        act?.();
    };
}

/** @param {string} message @param {unknown} error its cause, if any @param {() => void} again repeats what failed */
export function tell(message, error, again) {
    if (isGivenUp(error)) again();
    else offer(message, error instanceof Trouble ? again : null);
}

/** Retries work that the page cannot go on without, until it succeeds.
 * @template Result @param {() => Promise<Result>} work @returns {Promise<Result>} */
export function persist(work) {
    return work().catch(async (error) => {
        await new Promise((again) => {
            tell(messageOf(error), error instanceof DOMException ? error : new Trouble(), () => again(null));
            setTimeout(again, RETRY_MS);
        });
        const result = await persist(work);
        offer("", null);
        return result;
    });
}

watch.addEventListener("late", () => offer(LATE, giveUp));
watch.addEventListener("answered", () => byId("notice").textContent === LATE && offer("", null));
