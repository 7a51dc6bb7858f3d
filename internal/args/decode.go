package args

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

const (
	maxInputBytes = 1 << 20
	// maxDepth limits the nesting of objects below the top level.
	maxDepth = 16
	// maxItemCount limits the items of all object lists in one call, since each
	// is decoded into a struct that may be far larger than its JSON.
	maxItemCount = 10_000
	// maxListedKeyCount limits the unknown or ignored keys that a reply lists.
	maxListedKeyCount = 30
	// minHintLength is the length below which a description is only a label, and is left out of errors.
	minHintLength = 20
	// maxPooledInputBytes is the input size above which a decoder's buffers are not reused.
	maxPooledInputBytes = 64 << 10
)

// A decoder holds the state of one call of Decode.
type decoder struct {
	parser
	result    Result
	path      []pathSegment // from the top level to the current object
	itemCount int
	// mayContainMarkup is false if no decoded string can contain "<", which saves scanning each one.
	mayContainMarkup bool

	listText    []byte // the concatenated items of the current string list
	itemLengths []int
}

type pathSegment struct {
	name      string
	itemIndex int // -1 for an Object
}

var decoderPool = sync.Pool{New: func() any { return new(decoder) }}

// Decode repairs and validates a call's arguments, and passes the result to
// consume, which must not retain it or its Values slice. It does not modify data.
func Decode(data []byte, params []Param, consume func(*Result)) {
	d := decoderPool.Get().(*decoder)
	if err := d.decodeArguments(data, params); err != nil {
		d.result = Result{Undecodable: true, errors: validation.List{validation.Invalid("", "the arguments %v", err)}}
	}
	consume(&d.result)
	if len(data) <= maxPooledInputBytes {
		d.result, d.nodes, d.itemCount = Result{Values: d.result.Values[:0]}, d.nodes[:0], 0
		decoderPool.Put(d)
	}
}

func (d *decoder) decodeArguments(data []byte, params []Param) error {
	if len(data) > maxInputBytes {
		return errors.New("are too long; send at most 1 MiB")
	}
	d.mayHaveEscapes = false
	t, err := d.parseDocument(data)
	d.mayContainMarkup = d.mayHaveEscapes || bytes.IndexByte(data, '<') >= 0
	if err == nil {
		t, err = d.unwrapObject(t, params)
	}
	switch {
	case err != nil:
		return fmt.Errorf("are not valid JSON (%w); send one complete JSON object", err)
	case t.isNull():
		t = emptyObject
	case !t.isObject():
		return fmt.Errorf("must be one JSON object of parameters, not %s", text.Quote(string(t[0].raw)))
	}
	d.result.Values = d.decodeMembers(t, params, d.result.Values)
	if d.itemCount > maxItemCount {
		return fmt.Errorf("have too many list items; send at most %d objects", maxItemCount)
	}
	return nil
}

// An objectState accumulates the members of one object.
type objectState struct {
	params          []Param
	values          []Value // sorted by ParamIndex
	rejectedIndexes []int
	unknownKeys     []string
	// hasPlaceholder is true if a member is null or "". The model then fills in
	// every parameter, so an empty list is a placeholder too.
	hasPlaceholder bool
}

// decodeMembers returns the values of the object t. It reuses the capacity of buffer, which is empty.
func (d *decoder) decodeMembers(t tree, params []Param, buffer []Value) []Value {
	object := objectState{params: params, values: slices.Grow(buffer, min(len(params), len(t)/2))}
	for key, value := range t.iterateMembers() {
		name := d.unquote(key)
		if index := findParam(params, name); index >= 0 {
			d.decodeMember(&object, index, value)
		} else {
			d.decodeUnknownMember(&object, string(name), value)
		}
	}
	return d.finishObject(&object)
}

func (d *decoder) decodeMember(object *objectState, index int, t tree) {
	p, value := &object.params[index], Value{ParamIndex: index}
	err := d.convertValue(p, t, &value)
	if err == nil && d.mayContainMarkup {
		err = checkMarkup(object.params, &value)
	}
	switch position, isDuplicate := object.findValue(index); {
	case err == nil && !isDuplicate:
		object.values = slices.Insert(object.values, position, value)
	case errors.Is(err, errAbsent):
		object.hasPlaceholder = true
		d.addIgnoredKey(p.Name)
	case err != nil:
		d.rejectParam(object, index, err.Error()+formatHint(p, err))
	case !reflect.DeepEqual(object.values[position], value):
		d.rejectParam(object, index, "is given twice with different values; send it once")
	}
}

func (d *decoder) decodeUnknownMember(object *objectState, key string, t tree) {
	if t.isEmpty() {
		object.hasPlaceholder = object.hasPlaceholder || !t.isArray()
		d.addIgnoredKey(text.Quote(key))
		return
	}
	for i := range object.params {
		if reason, found := object.params[i].findRejection(key); found {
			d.rejectParam(object, i, rejectionError{key, reason}.Error())
			return
		}
	}
	object.unknownKeys = append(object.unknownKeys, key)
}

// finishObject reports unknown and missing parameters, and returns the values.
func (d *decoder) finishObject(object *objectState) []Value {
	params := object.params
	if keys := object.unknownKeys; keys != nil {
		path, subject := d.formatPath(""), "this tool"
		if path != "" {
			subject = "it"
		}
		unknown := text.Join(len(keys), maxListedKeyCount, func(i int) string { return text.Quote(keys[i]) })
		valid := text.Join(len(params), len(params), func(i int) string { return params[i].Name })
		d.result.addError(validation.Invalid(path, "unknown parameter %s; %s takes %s", unknown, subject, cmp.Or(valid, "no parameters")), "")
	}
	for i := range params {
		if !params[i].Required {
			continue
		}
		if _, found := object.findValue(i); !found {
			d.rejectParam(object, i, "is required"+formatHint(&params[i], nil))
		}
	}
	if object.hasPlaceholder {
		object.values = slices.DeleteFunc(object.values, func(v Value) bool {
			p := &params[v.ParamIndex]
			isPlaceholder := (p.Type == StringList || p.Type == ObjectList) && len(v.Strings)+len(v.Children) == 0 && !p.Required
			if isPlaceholder {
				d.addIgnoredKey(p.Name)
			}
			return isPlaceholder
		})
	}
	return object.values
}

// findValue returns the position in o.values that a parameter's value has, or would be inserted at.
func (o *objectState) findValue(paramIndex int) (position int, found bool) {
	for i := range o.values {
		if o.values[i].ParamIndex >= paramIndex {
			return i, o.values[i].ParamIndex == paramIndex
		}
	}
	return len(o.values), false
}

// rejectParam records the first error of a parameter.
func (d *decoder) rejectParam(object *objectState, index int, message string) {
	if !slices.Contains(object.rejectedIndexes, index) {
		object.rejectedIndexes = append(object.rejectedIndexes, index)
		d.rejectPath(d.formatPath(object.params[index].Name), message)
	}
}

func (d *decoder) rejectPath(path, message string) {
	d.result.addError(validation.Invalid(path, "%s", message), path)
}

// formatHint returns p's description as a suffix for err's message, unless err has its own reason.
func formatHint(p *Param, err error) string {
	if _, hasReason := errors.AsType[rejectionError](err); hasReason || len(p.Description) < minHintLength {
		return ""
	}
	return ". " + p.Description
}

// formatPath returns the path of a parameter of the current object, or of the object itself if name is "".
func (d *decoder) formatPath(name string) string {
	var path strings.Builder
	for _, segment := range d.path {
		path.WriteString(segment.name)
		if segment.itemIndex >= 0 {
			path.WriteString("[" + strconv.Itoa(segment.itemIndex) + "]")
		}
		path.WriteByte('.')
	}
	return strings.TrimSuffix(path.String()+name, ".")
}

func (d *decoder) addIgnoredKey(key string) {
	if keys := d.result.IgnoredKeys; len(d.path) == 0 && len(keys) < maxListedKeyCount && !slices.Contains(keys, key) {
		d.result.IgnoredKeys = append(d.result.IgnoredKeys, key)
	}
}
