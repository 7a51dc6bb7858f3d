// @ts-check
// Submits forms without leaving the page, filters as the person types, and handles shortcuts.
"use strict";

const statusConflict = 409;
const statusLocked = 423;
const toastDurationMs = 8000;

let toastTimer = 0;

/** @type {Record<string, string>} */
const controlIdsByShortcut = { "/": "search", n: "new-title" };

/**
 * @param {HTMLFormElement} form
 * @param {string} message
 * @param {{label: string, run: () => void}} [action]
 */
function showFormError(form, message, action) {
  form.querySelector(".form-error")?.remove();
  const error = Object.assign(document.createElement("p"), { className: "form-error", role: "alert", textContent: message });
  if (action) {
    error.append(Object.assign(document.createElement("button"), { type: "button", textContent: action.label, onclick: action.run }));
  }
  form.append(error);
  error.scrollIntoView({ block: "nearest" });
}

/**
 * Of the controls with data-original, it includes only the edited ones, each with the value that the edit began from.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
function encodeForm(form, submitter) {
  const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  for (const control of listControls(form)) {
    if (control.dataset.original === undefined) continue;
    if (isEdited(control)) body.set(`original.${control.name}`, control.dataset.original);
    else body.delete(control.name);
  }
  return body;
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} body
 */
async function submitForm(form, body) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.querySelector(".form-error")?.remove();
  pendingSubmissionCount++;
  try {
    const response = await fetchPage({ method: "POST", body });
    if (response.status === 204) {
      for (const control of listControls(form)) {
        // Text that was typed during the request stays.
        if (control.value === body.get(control.name)) control.value = getDefaultValue(control);
      }
      closeEditor(form);
      showCreatedTask(response.headers.get("Location"));
    } else {
      showRejection(form, body, response, await response.text());
    }
  } catch {
    showFormError(form, "The server did not answer, so this may not have been saved. Your text is kept.");
  }
  pendingSubmissionCount--;
  form.ariaBusy = null;
  await refreshPage();
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} body
 * @param {Response} response
 * @param {string} text the response's body
 */
function showRejection(form, body, response, text) {
  const isPlainText = response.headers.get("Content-Type")?.startsWith("text/plain");
  const message = isPlainText ? text.trim() : `The server answered with status ${response.status}. Your text is kept.`;
  if (response.status === statusLocked) {
    body.set("takeover", "1");
    showFormError(form, message, { label: "Take over", run: () => submitForm(form, body) });
  } else if (response.status === statusConflict && body.get("command") !== "set-status") {
    showFormError(form, message, { label: "Use mine anyway", run: () => overwriteLatest(form) });
  } else {
    showFormError(form, message);
  }
}

/**
 * A new task may be outside the filter, or past the end of its column.
 * @param {string | null} url
 */
function showCreatedTask(url) {
  if (!url) return;
  const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
  toast.replaceChildren("The task was added. ", Object.assign(document.createElement("a"), { href: url, textContent: "Open it" }));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), toastDurationMs);
}

/** @param {HTMLFormElement} form */
function overwriteLatest(form) {
  for (const { dataset } of listControls(form)) {
    if (dataset.latest !== undefined) dataset.original = dataset.latest;
  }
  form.requestSubmit();
}

/** @param {HTMLFormElement} form */
function closeEditor(form) {
  const details = form.closest("details");
  details?.removeAttribute("open");
  details?.querySelector("summary")?.focus();
}

/** @param {HTMLFormElement} form */
function applyFilter(form) {
  const query = new URLSearchParams([...encodeForm(form)].filter(([, value]) => value));
  history.replaceState(null, "", `?${query.size ? query : "view=board"}`);
  refreshPage();
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  event.preventDefault();
  const body = encodeForm(form, event.submitter);
  if (form.method === "get") applyFilter(form);
  else if (body.get("command") === "edit" && !listControls(form).some(isEdited)) form.reset();
  else submitForm(form, body);
});

document.addEventListener("reset", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  form.querySelector(".form-error")?.remove();
  closeEditor(form);
  refreshPage();
});

document.addEventListener("input", (event) => {
  const { form } = /** @type {Control} */ (event.target);
  if (form?.method === "get") applyFilter(form);
});

document.addEventListener("keydown", (event) => {
  const target = /** @type {Control} */ (event.target);
  const hasModifier = event.ctrlKey || event.metaKey;
  if (target.matches(controlSelector)) {
    if (event.key === "Enter" && hasModifier) target.form?.requestSubmit();
  } else if (!hasModifier && !event.altKey && Object.hasOwn(controlIdsByShortcut, event.key)) {
    event.preventDefault();
    document.getElementById(controlIdsByShortcut[event.key])?.focus();
  }
});
