// Small helpers for the DOM.

/** Makes an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | false)[]} children
 * @returns {HTMLElementTagNameMap[Tag]} */
export function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter((child) => child !== false));
    return element;
}

/** @template {HTMLElement} [Kind=HTMLInputElement]
 * @param {string} id */
export function byId(id) {
    return /** @type {Kind} */ (document.getElementById(id));
}

/** Replaces an element's children, and keeps the focus on the one with the same id.
 * @param {HTMLElement} parent
 * @param {Node[]} children */
export function refill(parent, children) {
    const focused = parent.contains(document.activeElement) && document.activeElement?.id;
    parent.replaceChildren(...children);
    if (focused) (document.getElementById(focused) ?? document.getElementById(focused.replace(/-clear$/, "")))?.focus();
}

/** @param {unknown} error */
export function messageOf(error) {
    return error instanceof Error ? error.message : String(error);
}
