// Package browsertest drives a real headless Chromium for tests.
package browsertest

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// timeout bounds each action and each wait. It only matters when a test fails.
const timeout = 30 * time.Second

// findExecutable skips the test if there is no browser, or fails it if AGENDA_TEST_NO_SKIP is set.
func findExecutable(t *testing.T) string {
	for _, name := range []string{os.Getenv("AGENDA_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("AGENDA_TEST_NO_SKIP"), "Chromium is not installed")
	t.Skip("skipped the browser tests: install Chromium, or set AGENDA_TEST_CHROMIUM to its path")
	return ""
}

// A Browser is a Chromium process with a new profile.
type Browser struct{ ctx context.Context }

// Start starts a browser, which is stopped when t and its subtests have ended.
func Start(t *testing.T) *Browser {
	// chromedp adds --no-sandbox only for root, and disables background networking and sync.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findExecutable(t)), chromedp.StartTimeout(timeout),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, cancelAllocator := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(cancelAllocator)
	ctx, cancel := chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return &Browser{ctx}
}

// A Tab shows one page. Selectors are CSS.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// OpenTab loads url in a new window. An uncaught exception, or a violation of the content security policy, fails t.
func (b *Browser) OpenTab(t *testing.T, url string) *Tab {
	ctx, cancel := chromedp.NewContext(b.ctx)
	messages, isDrained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(isDrained)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the browser reported: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		<-isDrained
	})
	tab := &Tab{t, ctx}
	tab.Navigate(url)
	return tab
}

// RunActions runs chromedp's actions.
func (tab *Tab) RunActions(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, timeout)
	defer cancel()
	require.NoError(tab.t, chromedp.Do(ctx, actions...))
}

// Navigate loads a page of the board, and waits until it has received its first event.
func (tab *Tab) Navigate(url string) {
	tab.t.Helper()
	tab.RunActions(chromedp.Navigate(url))
	tab.WaitForElement("[data-connection=live]")
}

// Click clicks an element with the mouse.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.WaitForElement(selector)
	tab.RunActions(chromedp.Click(chromedp.CSS(selector)))
}

// Fill replaces a control's text by typing. "\n" is the Enter key.
func (tab *Tab) Fill(selector, keys string) {
	tab.t.Helper()
	tab.WaitUntil(`const control = document.querySelector(%s); control.focus(); control.select(); control === document.activeElement`, selector)
	tab.PressKeys("\b" + keys)
}

// PressKeys types into whatever has the focus.
func (tab *Tab) PressKeys(keys string, options ...chromedp.KeyOption) {
	tab.t.Helper()
	tab.RunActions(chromedp.KeyEvent(keys, options...))
}

// WaitForElement waits until the document has an element that matches selector.
func (tab *Tab) WaitForElement(selector string) {
	tab.t.Helper()
	tab.WaitUntil(`document.querySelector(%s) !== null`, selector)
}

// WaitForRemoval waits until no element matches selector.
func (tab *Tab) WaitForRemoval(selector string) {
	tab.t.Helper()
	tab.WaitUntil(`document.querySelector(%s) === null`, selector)
}

// WaitForText waits until the first element that matches selector shows text.
func (tab *Tab) WaitForText(selector, text string) {
	tab.t.Helper()
	tab.WaitUntil(`document.querySelector(%s).innerText.includes(%s)`, selector, text)
}

// WaitForValue waits until a control has exactly this value.
func (tab *Tab) WaitForValue(selector, value string) {
	tab.t.Helper()
	tab.WaitUntil(`document.querySelector(%s).value === %s`, selector, value)
}

// WaitUntil waits, also across navigations, until a script's last statement is true. Each %s in format becomes a string literal.
func (tab *Tab) WaitUntil(format string, values ...string) {
	tab.t.Helper()
	literals := make([]any, len(values))
	for i, value := range values {
		literals[i], _ = json.Marshal(value) // an invalid string makes the script fail
	}
	script := "{" + fmt.Sprintf(format, literals...) + "}"
	if !assert.Eventually(tab.t, func() bool {
		isTrue, err := chromedp.Run(tab.ctx, chromedp.Evaluate[bool](script))
		return err == nil && isTrue
	}, timeout, 20*time.Millisecond, script) {
		text, err := chromedp.Run(tab.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		tab.t.Fatalf("the page shows (error: %v):\n%s", err, text)
	}
}
