package args

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/agenda/agenda/internal/text"
)

// Some models write calls as XML, which their server converts to JSON. When a
// model closes a parameter with the wrong tag, the rest of the call becomes
// part of that parameter's string.

// getTagBoundary matches a closing tag and the tag after it. Its groups are the
// first tag's name, and the parameter that the second one opens, either as an
// attribute or as its own name. Neither is set if the second tag ends the call.
var getTagBoundary = sync.OnceValue(func() *regexp.Regexp {
	const namespace = `(?:\w+:|｜\w+｜)?`
	return regexp.MustCompile(`</` + namespace + `([\w-]+)>\s*<(?:` +
		`(?:` + namespace + `parameter(?:\s+name)?\s*=\s*["']?|arg_key>)([\w-]+)|([\w-]+)>|` +
		`/` + namespace + `(?:invoke|function|function_calls|tool_call)>)`)
})

// checkMarkup rejects a value that contains the markup of the rest of its call.
func checkMarkup(params []Param, value *Value) error {
	p := &params[value.ParamIndex]
	for _, item := range value.Strings {
		if err := checkTextMarkup(params, p, item); err != nil {
			return err
		}
	}
	return checkTextMarkup(params, p, value.Text)
}

func checkTextMarkup(params []Param, p *Param, s string) error {
	if strings.IndexByte(s, '<') < 0 {
		return nil
	}
	for offset := 0; ; {
		match := getTagBoundary().FindStringSubmatch(s[offset:])
		if match == nil {
			return nil
		}
		start := offset + strings.Index(s[offset:], match[0])
		offset = start + len(match[0])
		closedTag, nextAttribute, nextTag := match[1], match[2], match[3]
		if closedTag != "parameter" && closedTag != "arg_value" && !text.EqualNames(closedTag, p.Name) {
			continue
		}
		openingTag := "<" + s[start+len("</"):start+strings.IndexByte(s[start:], '>')]
		if strings.Contains(s[:start], openingTag) || nextTag != "" && findParam(params, []byte(nextTag)) < 0 {
			return nil // the text is an XML document of its own
		}
		if next := nextAttribute + nextTag; next != "" {
			return fmt.Errorf("contains tool-call markup for the parameter %s; remove the markup, and send each parameter under its own JSON key", text.Quote(next))
		}
		return fmt.Errorf("contains the tool-call markup %s; remove it", text.Quote(match[0]))
	}
}
