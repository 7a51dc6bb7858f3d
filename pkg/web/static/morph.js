// @ts-check
// Merges a new copy of the page into the document. Focus, scroll positions and typed text stay as they are.
"use strict";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

const controlSelector = "input:not([type=hidden]), textarea, select";

/**
 * @param {Element} root
 * @returns {Control[]}
 */
function listControls(root) {
  return /** @type {Control[]} */ ([...root.querySelectorAll(controlSelector)]);
}

/**
 * @param {Control} control
 * @returns {string} the value that the server rendered
 */
function getDefaultValue(control) {
  if (control instanceof HTMLSelectElement) {
    return [...control.options].find((option) => option.defaultSelected)?.value ?? "";
  }
  return control.defaultValue;
}

/** @param {Control} control */
function isEdited(control) {
  return control.value !== getDefaultValue(control);
}

/**
 * A form's id property can be shadowed by a control, so this reads the attribute.
 * @param {Node} node
 */
function getKey(node) {
  return node instanceof Element ? node.getAttribute("id") : null;
}

/**
 * Reports whether the server's copy lacks node, but the document keeps it.
 * @param {Node} node
 */
function isRetained(node) {
  return node instanceof Element && node.matches(".form-error, .removed");
}

/**
 * @param {Node} current
 * @param {Node} next a node of the same type, whose children may be moved to current
 */
function morphNode(current, next) {
  if (!(current instanceof Element && next instanceof Element)) {
    if (current.nodeValue !== next.nodeValue) current.nodeValue = next.nodeValue;
    return;
  }
  const control = current.matches(controlSelector) ? /** @type {Control} */ (current) : null;
  if (control && isEdited(control)) {
    // data-original stays at the value that the edit began from, so that the server detects a conflict.
    if (next.hasAttribute("data-original")) control.dataset.latest = next.getAttribute("data-original") ?? "";
    return;
  }
  if (current.matches(".removed")) current.querySelector(".form-error")?.remove();
  for (const { name } of [...current.attributes]) {
    if (!next.hasAttribute(name) && name !== "open") current.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }
  morphChildren(current, next);
  if (control && isEdited(control)) control.value = getDefaultValue(control);
}

/**
 * Matches children by id, or else by position. It avoids moving a child, which would blur it.
 * @param {Element} current
 * @param {Element} next
 */
function morphChildren(current, next) {
  const nextKeys = new Set([...next.children].map(getKey));
  /** @type {Map<string | null, ChildNode>} */
  const childrenByKey = new Map();
  for (const child of [...current.children].filter(getKey)) {
    if (nextKeys.has(getKey(child))) childrenByKey.set(getKey(child), child);
    else removeUnlessEdited(child);
  }
  const remaining = [...current.childNodes].filter((child) => !isRetained(child) || childrenByKey.has(getKey(child)));
  for (const nextChild of [...next.childNodes]) {
    let match = childrenByKey.get(getKey(nextChild));
    if (match) {
      while (!getKey(remaining[0])) remaining.shift()?.remove();
    } else if (!getKey(nextChild) && remaining[0]?.nodeName === nextChild.nodeName && !getKey(remaining[0])) {
      match = remaining[0];
    }
    if (!match || match !== remaining[0]) current.insertBefore(match ?? nextChild, remaining[0] ?? null);
    if (match) {
      remaining.splice(remaining.indexOf(match), 1);
      morphNode(match, nextChild);
    }
  }
  for (const child of remaining) child.remove();
}

/**
 * Keeps an element with unsent text, such as a question that someone else has answered.
 * @param {Element} element
 */
function removeUnlessEdited(element) {
  const form = listControls(element).find(isEdited)?.form;
  if (!form) {
    element.remove();
  } else if (!element.matches(".removed")) {
    element.classList.add("removed");
    showFormError(form, "This has changed, and is no longer on the page. Your text is kept so that you can copy it.", {
      label: "Dismiss",
      run: () => element.remove(),
    });
  }
}
