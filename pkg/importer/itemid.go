package importer

import (
	"slices"
	"strings"
)

// itemIDPattern matches spec-kit's T001, T016a and T123.1, or Kiro's "2." and "2.1", optionally in bold, brackets or code.
var itemIDPattern = compileLazily("(?i)^(~~)?(\\*\\*|[`\\[])?(?:(T-?\\d+[a-z]?(?:[.-]\\d+[a-z]?)*)|(\\d{1,3}(?:\\.\\d+)+[a-z]?)\\.?|(\\d{1,3}[a-z]?)\\.)" +
	"[:.]?(\\*\\*|[`\\]])?(~~)?(?::?\\s+(?:[-–—]\\s+)?|：)")

func isSpecKitID(id string) bool { return strings.HasPrefix(strings.ToUpper(id), "T") }

// getParentNumber returns 2 for 2.1, and "" for any id other than a dotted number.
func getParentNumber(id string) string {
	if parent, _, found := strings.CutLast(id, "."); found && !isSpecKitID(id) {
		return parent
	}
	return ""
}

// findItemIDs returns the set of title prefixes that are ids, unlike those of "1.5 GB limit" and "T1000 costume".
// Ids of one style must start a quarter of the items. Outside of a spec, there must also be two of them,
// and dotted numbers must form an outline: 2.3 needs 2.1, in a list that has 1.1 or a number such as "2.".
func findItemIDs(items []*checklistItem, isSpec bool) map[string]bool {
	var specKitIDs, numbers []string
	isPresent := map[string]bool{}
	topLevelCount, isOutline := 0, false
	for _, item := range items {
		if item.parent == nil {
			topLevelCount++
		}
		if id, _ := splitItemID(item.title); isSpecKitID(id) {
			specKitIDs = append(specKitIDs, id)
		} else if id != "" {
			numbers, isPresent[id] = append(numbers, id), true
			isOutline = isOutline || id == "1.1" || getParentNumber(id) == ""
		}
	}
	numbers = slices.DeleteFunc(numbers, func(number string) bool {
		parent := getParentNumber(number)
		return !isSpec && parent != "" && (!isOutline || !isPresent[parent+".1"])
	})
	isID := map[string]bool{}
	for _, ids := range [][]string{specKitIDs, numbers} {
		for _, id := range ids {
			isID[id] = 4*len(ids) >= topLevelCount && (isSpec || len(ids) >= min(2, topLevelCount))
		}
	}
	return isID
}

// splitItemID returns an empty id if title has none. The remainder keeps markup that encloses both.
func splitItemID(title string) (id, remainder string) {
	match := itemIDPattern().FindStringSubmatch(title)
	if match == nil {
		return "", title
	}
	strikethrough, opener, closer := match[1], match[2], match[6]
	remainder = title[len(match[0]):]
	if closer == "" {
		remainder = opener + remainder
	}
	if match[7] != "" && !strings.HasPrefix(remainder, "~~") { // only the id is struck out
		remainder += "~~"
	}
	if !strings.HasPrefix(remainder, "~~") {
		remainder = strikethrough + remainder
	}
	return match[3] + match[4] + match[5], remainder
}
