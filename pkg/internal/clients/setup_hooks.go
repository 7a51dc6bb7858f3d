package clients

import (
	"encoding/json/jsontext"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agenda/agenda/pkg/internal/configfile"
)

// A hookGroup is an element of an event's array. Claude Code, Codex and Gemini CLI share the format.
type hookGroup struct {
	Matcher  string        `json:"matcher,omitempty"`
	Handlers []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	handlerOptions
}

type handlerOptions struct {
	Timeout       float64 `json:"timeout,omitzero"` // in milliseconds for Gemini CLI, else in seconds
	Async         bool    `json:"async,omitzero"`
	AsyncRewake   bool    `json:"asyncRewake,omitzero"`
	RewakeMessage string  `json:"rewakeMessage,omitempty"`
	RewakeSummary string  `json:"rewakeSummary,omitempty"`
}

// editHooks makes the client's hooks the only ones of agenda's in document. It
// does not move a hook that is up to date, because Codex records trust by index.
func (s *setup) editHooks(document *configfile.JSON) {
	const root jsontext.Pointer = "/hooks"
	var missing []hook
	if !s.Remove {
		missing = slices.Clone(s.client.hooks)
	}
	events, _ := document.Get[map[string]jsontext.Value](root)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		if !strings.Contains(string(events[event]), s.getHookInfix()) {
			continue
		}
		groups, _ := document.Get[[]hookGroup](root.AppendToken(event))
		for i, group := range slices.Backward(groups) {
			index := slices.IndexFunc(missing, func(h hook) bool {
				return h.event == event && h.matcher == group.Matcher && slices.Equal(group.Handlers, s.newHookGroup(h).Handlers)
			})
			if index >= 0 {
				missing = slices.Delete(missing, index, index+1)
			} else {
				s.deleteOwnHandlers(document, root.AppendToken(event).AppendToken(strconv.Itoa(i)), group)
			}
		}
	}
	for _, h := range missing {
		document.Append(root.AppendToken(h.event), s.newHookGroup(h))
	}
}

func (s *setup) deleteOwnHandlers(document *configfile.JSON, pointer jsontext.Pointer, group hookGroup) {
	if len(group.Handlers) > 0 && !slices.ContainsFunc(group.Handlers, func(handler hookHandler) bool { return !s.isOwnHandler(handler) }) {
		document.Delete(pointer)
		return
	}
	for i, handler := range slices.Backward(group.Handlers) {
		if s.isOwnHandler(handler) {
			document.Delete(pointer.AppendToken("hooks").AppendToken(strconv.Itoa(i)))
		}
	}
}

func (s *setup) getHookInfix() string { return " hook " + s.client.Name + " " }

// isOwnHandler also recognises the hooks of an agenda that was installed at another path.
func (s *setup) isOwnHandler(handler hookHandler) bool {
	program, _, isHook := strings.Cut(handler.Command, s.getHookInfix())
	name := strings.TrimSuffix(path.Base(strings.Trim(program, "'")), ".exe")
	return isHook && (program == quoteForShell(s.Program) || name == "agenda")
}

func (s *setup) newHookGroup(h hook) hookGroup {
	words := append(s.getHookCommand(), h.action)
	for i, word := range words {
		words[i] = quoteForShell(word)
	}
	return hookGroup{h.matcher, []hookHandler{{Type: "command", Command: strings.Join(words, " "), handlerOptions: h.options}}}
}

// quoteForShell quotes word for a POSIX shell, if it has any character that one could interpret.
func quoteForShell(word string) string {
	const safeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:"
	if strings.Trim(word, safeCharacters) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
