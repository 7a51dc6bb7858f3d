package task

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/orderedmap"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

const (
	minPrefixLength = 8
	// maxNamedTasks bounds the tasks that one message names.
	maxNamedTasks = 20
)

// A lookup finds tasks by name. Its keys are in lower case.
type lookup struct {
	byID, byKey    map[string]*node
	hasUppercaseID bool
	// These two are nil until first used.
	prefixCounts map[idPrefix]int32
	idOrder      *orderedmap.Map[string, *node]
}

type idPrefix [minPrefixLength]byte

func getIDPrefix(id string) (prefix idPrefix) {
	for i := range copy(prefix[:], id) {
		if 'A' <= prefix[i] && prefix[i] <= 'Z' { // an id is ASCII
			prefix[i] += 'a' - 'A'
		}
	}
	return prefix
}

func (l *lookup) addToLookup(n *node) {
	id := strings.ToLower(n.ID)
	l.hasUppercaseID = l.hasUppercaseID || id != n.ID
	if l.byID[id] = n; n.Key != "" {
		if l.byKey == nil {
			l.byKey = map[string]*node{}
		}
		l.byKey[strings.ToLower(n.Key)] = n
	}
	if l.prefixCounts != nil {
		l.prefixCounts[getIDPrefix(id)]++
	}
	if l.idOrder != nil {
		l.idOrder.Add(id, 0, n)
	}
}

func (l *lookup) removeFromLookup(n *node) {
	id := strings.ToLower(n.ID)
	delete(l.byID, id)
	if key := strings.ToLower(n.Key); l.byKey[key] == n { // another task of the same batch may have the key already
		delete(l.byKey, key)
	}
	if prefix := getIDPrefix(id); l.prefixCounts[prefix] > 1 {
		l.prefixCounts[prefix]--
	} else {
		delete(l.prefixCounts, prefix)
	}
	if l.idOrder != nil {
		l.idOrder.Remove(id, 0)
	}
}

func (l *lookup) getIDOrder() *orderedmap.Map[string, *node] {
	if l.idOrder == nil {
		l.idOrder = new(orderedmap.Map[string, *node])
		for _, id := range slices.Sorted(maps.Keys(l.byID)) {
			l.idOrder.Add(id, 0, l.byID[id])
		}
	}
	return l.idOrder
}

// findByID returns the task with this id in any letter case, or nil.
func (l *lookup) findByID(id string) *node {
	if n := l.byID[id]; n != nil {
		return n
	}
	return l.byID[strings.ToLower(id)]
}

// findByRecordID is findByID for an id that is spelled as in its record, which makes a miss cheaper.
func (l *lookup) findByRecordID(id string) *node {
	if l.hasUppercaseID {
		return l.findByID(id)
	}
	return l.byID[id]
}

// findExact returns the task with this id or key, or nil.
func (l *lookup) findExact(name string) *node {
	if n := l.byID[name]; n != nil {
		return n
	}
	name = strings.ToLower(name)
	if n := l.byKey[name]; n != nil {
		return n
	}
	return l.byID[name]
}

// resolveName returns the task that a parameter names.
func (l *lookup) resolveName(param, name string) (*node, error) {
	name = strings.TrimSpace(name)
	if n := l.findExact(name); n != nil {
		return n, nil
	}
	if strings.EqualFold(name, Next) {
		return nil, validation.WithHint(validation.New(ErrNotFound, param, `"next" only works in an update to status in_progress`),
			"read_task with available lists the candidates")
	}
	var candidates []*node
	if prefix := strings.ToLower(name); len(prefix) >= minPrefixLength {
		for c := l.getIDOrder().Seek(prefix, 0); c.Valid() && strings.HasPrefix(c.Key(), prefix); c.Next() {
			candidates = append(candidates, c.Value())
		}
	}
	switch len(candidates) {
	case 0:
		return nil, validation.WithHint(validation.New(ErrNotFound, param, "task %s not found", text.Quote(name)),
			"create it first, or send a key, an id or its first 8 characters as read_task lists them")
	case 1:
		return candidates[0], nil
	}
	return nil, validation.New(ErrNotFound, param, "%s is ambiguous; send one of %s", text.Quote(name), formatTaskList(candidates))
}

// getShortID returns n's key, or else the shortest prefix of its id that resolves to it.
func (l *lookup) getShortID(n *node) string {
	if n.Key != "" || len(n.ID) <= minPrefixLength {
		return cmp.Or(n.Key, n.ID)
	}
	if l.prefixCounts == nil {
		l.prefixCounts = make(map[idPrefix]int32, len(l.byID))
		for id := range l.byID {
			l.prefixCounts[getIDPrefix(id)]++
		}
	}
	prefix := getIDPrefix(n.ID)
	if l.prefixCounts[prefix] == 1 && l.byKey[string(prefix[:])] == nil {
		return n.ID[:minPrefixLength]
	}
	id, length := strings.ToLower(n.ID), minPrefixLength
	before, after := l.getIDOrder().GetNeighbors(id)
	for length < len(id) && (strings.HasPrefix(before, id[:length]) || strings.HasPrefix(after, id[:length]) || l.byKey[id[:length]] != nil) {
		length++
	}
	return n.ID[:length]
}

func formatTaskList(nodes []*node) string {
	return text.Join(len(nodes), maxNamedTasks, func(i int) string { return nodes[i].formatName() })
}

// isIdentifier reports whether s is 1 to maxLength letters, digits and "-_.".
func isIdentifier(s string, maxLength int) bool {
	return s != "" && len(s) <= maxLength && !strings.ContainsFunc(s, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
}

func validateKey(key string) error {
	switch lower := strings.ToLower(key); {
	case !isIdentifier(key, maxKeyLength):
		return validation.Invalid("key", "%s must be at most %d ASCII letters, digits and -_. such as fix-login", text.Quote(key), maxKeyLength)
	case slices.Contains([]string{Next, "null", "none"}, lower):
		return validation.Invalid("key", "%q is reserved; choose another", key)
	case len(key) >= minPrefixLength && strings.Trim(lower, "0123456789abcdef-") == "" && !strings.Contains(key[:minPrefixLength], "-"):
		return validation.Invalid("key", "%q could be an id prefix; include a letter after f", key)
	}
	return nil
}
