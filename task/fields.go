package task

import (
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/agenda/agenda/internal/text"
)

// fields declares each member of [Fields]. Validation, schemas, decoding,
// JSON, previews, search, activity and replies all follow from this table. To
// add a field, add it at the end of this table, to Fields and to [Update].
var fields = [...]field{
	&textField{
		name: "title", param: "title", description: "Specific, imperative", isRequired: true, isNeverTruncated: true,
		get: func(f *Fields) *string { return &f.Title }, getUpdate: func(u *Update) **string { return &u.Title },
		getMaxLength: func(c *Config) int { return c.MaxTitleLength },
	},
	&textField{
		name: "description", param: "description", description: "What and why",
		get: func(f *Fields) *string { return &f.Description }, getUpdate: func(u *Update) **string { return &u.Description },
		getMaxLength: func(c *Config) int { return c.MaxDescriptionLength },
	},
	&listField{
		name: "acceptanceCriteria", param: "acceptance_criteria", description: "Testable conditions for done",
		get: func(f *Fields) *[]string { return &f.AcceptanceCriteria }, getUpdate: func(u *Update) **[]string { return &u.AcceptanceCriteria },
		getLimits: func(c *Config) (int, int) { return c.MaxAcceptanceCriteriaCount, c.MaxAcceptanceCriteriaLength },
	},
	&enumField[Priority]{
		name: "priority", param: "priority", description: "Omit unless it matters", choices: priorities,
		get: func(f *Fields) *Priority { return &f.Priority }, getUpdate: func(u *Update) **Priority { return &u.Priority },
	},
	&enumField[Type]{
		name: "type", param: "type", description: "Kind of work", choices: types, ignoredValues: []string{"task", "subtask"},
		get: func(f *Fields) *Type { return &f.Type }, getUpdate: func(u *Update) **Type { return &u.Type },
	},
	&listField{
		name: "links", param: "links", description: "URLs", findProblem: findLinkProblem,
		get: func(f *Fields) *[]string { return &f.Links }, getUpdate: func(u *Update) **[]string { return &u.Links },
		getLimits: func(c *Config) (int, int) { return c.MaxLinksPerTask, maxLinkLength },
	},
	&listField{
		name: "steps", param: "steps", description: "Actions in order", getLimits: getPlanLimits,
		get: func(f *Fields) *[]string { return &f.Steps }, getUpdate: func(u *Update) **[]string { return &u.Steps },
	},
	&listField{
		name: "context", param: "context", description: "Files, decisions", getLimits: getPlanLimits,
		get: func(f *Fields) *[]string { return &f.Context }, getUpdate: func(u *Update) **[]string { return &u.Context },
	},
	&listField{
		name: "constraints", param: "constraints", description: "Musts and must-nots", getLimits: getPlanLimits,
		get: func(f *Fields) *[]string { return &f.Constraints }, getUpdate: func(u *Update) **[]string { return &u.Constraints },
	},
	&listField{
		name: "outOfScope", param: "out_of_scope", label: "out-of-scope", description: "Work to leave alone", getLimits: getPlanLimits,
		get: func(f *Fields) *[]string { return &f.OutOfScope }, getUpdate: func(u *Update) **[]string { return &u.OutOfScope },
	},
	&listField{
		name: "verification", param: "verification", description: "Commands that prove it done", getLimits: getPlanLimits,
		get: func(f *Fields) *[]string { return &f.Verification }, getUpdate: func(u *Update) **[]string { return &u.Verification },
	},
	&listField{
		name: "edgeCases", param: "edge_cases", description: "Pitfalls", getLimits: getPlanLimits,
		get: func(f *Fields) *[]string { return &f.EdgeCases }, getUpdate: func(u *Update) **[]string { return &u.EdgeCases },
	},
	&textField{
		name: "milestone", param: "milestone", description: "Label, no spaces", isNeverTruncated: true, findProblem: findMilestoneProblem,
		get: func(f *Fields) *string { return &f.Milestone }, getUpdate: func(u *Update) **string { return &u.Milestone },
		getMaxLength: func(c *Config) int { return c.MaxMilestoneLength },
	},
	&callerField{
		name: "assignee", param: "assignee", description: "Reserve for an agent's name, or me",
		get: func(f *Fields) *string { return &f.Assignee }, getUpdate: func(u *Update) **string { return &u.Assignee },
	},
	&timeField{
		name: "due", param: "due", description: "Date, 2d or friday 5pm", isEndOfDay: true,
		get: func(f *Fields) *time.Time { return &f.Due }, getUpdate: func(u *Update) **time.Time { return &u.Due },
	},
	&timeField{
		name: "notBefore", param: "not_before", description: "Put off until then",
		get: func(f *Fields) *time.Time { return &f.NotBefore }, getUpdate: func(u *Update) **time.Time { return &u.NotBefore },
	},
	&textField{
		name: "question", param: "question", description: "Ask a person; the task waits for the answer",
		get: func(f *Fields) *string { return &f.Question }, getUpdate: func(u *Update) **string { return &u.Question },
		getMaxLength: func(*Config) int { return maxQuestionLength },
	},
}

func getPlanLimits(c *Config) (maxCount, maxLength int) {
	return c.MaxPlanFieldCount, c.MaxPlanFieldLength
}

func findLinkProblem(link string) string {
	u, err := url.Parse(strings.ReplaceAll(link, "%", "%25")) // browsers accept a bare %, as in /100%
	switch {
	case strings.ContainsFunc(link, unicode.IsSpace):
		return "has whitespace; send an absolute URL such as https://example.com/a%20b"
	case err != nil || u.Scheme == "" || u.Host+u.Opaque+u.Path == "" || strings.HasPrefix(u.Scheme, "http") && u.Hostname() == "",
		len(u.Scheme) == 1, u.Host == "" && (strings.Contains(u.Scheme, ".") || u.Scheme == "localhost") && u.Opaque != "": // C:\a, main.go:12
		return "is not an absolute URL such as https://example.com/page; file paths go in context"
	case hasUnsafeScheme(link):
		return "has a scheme that can run code; send a URL such as https://example.com/page"
	}
	return ""
}

// hasUnsafeScheme reads link's scheme as a browser does, which skips spaces and control characters.
func hasUnsafeScheme(link string) bool {
	scheme, _, _ := strings.Cut(link, ":")
	scheme = strings.Map(func(r rune) rune {
		if r <= ' ' || text.IsControlOrBidi(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, scheme)
	return scheme == "javascript" || scheme == "data" || scheme == "vbscript"
}

func findMilestoneProblem(milestone string) string {
	if strings.ContainsFunc(milestone, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "must be printable ASCII without spaces, such as v1.2-beta"
	}
	return ""
}
