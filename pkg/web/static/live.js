// @ts-check
// Keeps the page up to date, and reports the state of the connection.
"use strict";

const reconnectDelayMs = 1000;
// Relative times change without an event, and a hidden tab has no event stream.
const refreshIntervalMs = 30_000;
const requestTimeoutMs = 15_000;
const disconnectedMessage = "Disconnected. This page may be out of date. Reconnecting…";

/** @type {EventSource | null} */
let eventSource = null;
let retryTimer = 0;
let isRefreshing = false;
let needsRefresh = false;
// A refresh during a submission would find the form's text unsent, and its question answered.
let pendingSubmissionCount = 0;

/**
 * Requests the current URL. A redirect, as to a host's login page, is an error.
 * @param {RequestInit} [options]
 */
function fetchPage(options) {
  return fetch(location.href, {
    headers: { "Agenda-Timezone": Intl.DateTimeFormat().resolvedOptions().timeZone },
    redirect: "error",
    signal: AbortSignal.timeout(requestTimeoutMs),
    ...options,
  });
}

/** @param {string} problem empty if the page is up to date */
function showConnectionState(problem) {
  const banner = /** @type {HTMLElement} */ (document.getElementById("connection-banner"));
  if (banner.textContent !== problem) banner.textContent = problem;
  banner.hidden = !problem;
  document.documentElement.dataset.connection = problem ? "disconnected" : "live";
}

/** @returns {Promise<string>} the problem that kept the page from being updated, if any */
async function loadPage() {
  const url = location.href;
  const response = await fetchPage();
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  const nextPage = next.getElementById("page");
  if (response.status === 401 || response.status === 403) {
    return "Disconnected. The server no longer accepts this page. Open the board's link in another tab, and this one recovers.";
  }
  if (!nextPage || response.status >= 500) {
    return `${disconnectedMessage} ${next.querySelector("#page-error p")?.textContent ?? ""}`;
  }
  if (url !== location.href) {
    needsRefresh = true;
  } else if (pendingSubmissionCount === 0) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    document.title = next.title;
    morphNode(/** @type {HTMLElement} */ (document.getElementById("page")), nextPage);
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  }
  return "";
}

// Calls during a refresh merge into one more.
async function refreshPage() {
  needsRefresh = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (needsRefresh) {
    needsRefresh = false;
    const problem = await loadPage().catch(() => disconnectedMessage);
    if (problem || eventSource?.readyState === EventSource.OPEN) showConnectionState(problem);
    if (problem) scheduleReconnect();
  }
  isRefreshing = false;
}

// EventSource itself gives up after an error status, such as a proxy's during a restart.
function scheduleReconnect() {
  eventSource?.close();
  clearTimeout(retryTimer);
  retryTimer = setTimeout(connectEvents, reconnectDelayMs);
}

// Browsers allow six HTTP/1.1 connections to a host, so only a visible tab holds one.
function connectEvents() {
  eventSource?.close();
  if (document.hidden) return;
  eventSource = new EventSource("?events");
  eventSource.onmessage = refreshPage;
  eventSource.onerror = () => {
    if (document.documentElement.dataset.connection !== "disconnected") showConnectionState(disconnectedMessage);
    scheduleReconnect();
    refreshPage(); // its response tells why
  };
}

document.addEventListener("visibilitychange", connectEvents);
setInterval(refreshPage, refreshIntervalMs);
connectEvents();
