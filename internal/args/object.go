package args

import (
	"bytes"
	"fmt"
)

var errTooDeep = fmt.Errorf("is nested too deeply; send at most %d levels", maxDepth)

// convertObject decodes an Object. An optional one with no values is absent.
func (d *decoder) convertObject(p *Param, t tree) ([]Value, error) {
	if len(d.path) == maxDepth {
		return nil, errTooDeep
	}
	object, err := d.unwrapObject(t, p.GetProperties())
	switch {
	case err != nil || !object.isObject():
		return nil, newTypeError(p, t)
	case object.isEmpty() && !p.Required:
		return nil, errAbsent
	}
	d.pushPath(p.Name, -1)
	defer d.popPath()
	values := d.decodeMembers(object, p.GetProperties(), nil)
	if len(values) == 0 && !p.Required {
		return nil, errAbsent
	}
	return values, nil
}

// convertObjects decodes an ObjectList. An invalid item keeps its index, with the values that are valid.
func (d *decoder) convertObjects(p *Param, t tree, s string) ([]Value, error) {
	if t.isObject() && t.isEmpty() {
		return nil, errAbsent
	}
	if !t.isArray() && !t.isObject() && !t.isString() {
		return nil, newTypeError(p, t)
	}
	array, err := d.toArray(t, s)
	if err != nil {
		return nil, err
	}
	itemCount := array.countChildren()
	if d.itemCount += itemCount; itemCount == 0 || d.itemCount > maxItemCount { // decodeArguments reports the limit
		return nil, nil
	}
	if len(d.path) == maxDepth {
		return nil, errTooDeep
	}
	items := make([]Value, 0, itemCount)
	for item := range array.iterateItems() {
		d.pushPath(p.Name, len(items))
		values, err := d.convertItem(p, item)
		if err != nil {
			d.rejectPath(d.formatPath(""), err.Error())
		}
		d.popPath()
		items = append(items, Value{Children: values})
	}
	return items, nil
}

func (d *decoder) convertItem(p *Param, t tree) ([]Value, error) {
	properties := p.GetProperties()
	if p.Shorthand != "" && t.isString() && !startsLikeObject(d.unquote(t)) {
		object := objectState{params: properties}
		d.decodeMember(&object, p.mustFindProperty(p.Shorthand), t)
		return d.finishObject(&object), nil
	}
	object, err := d.unwrapObject(t, properties)
	switch {
	case err == nil && object.isObject():
		return d.decodeMembers(object, properties, nil), nil
	case p.Shorthand != "" && !t.isString():
		return nil, newMismatchError("an object or a string", t)
	}
	return nil, newMismatchError("a JSON object", t)
}

// startsLikeObject reports whether s begins like an encoded object, and unlike text such as "{name} is unset".
func startsLikeObject(s []byte) bool {
	rest, ok := bytes.CutPrefix(trimCodeFence(s), []byte("{"))
	rest = bytes.TrimSpace(rest)
	return ok && (len(rest) == 0 || rest[0] == '"' || rest[0] == '\'' || string(rest) == "}")
}

func (d *decoder) pushPath(name string, itemIndex int) {
	d.path = append(d.path, pathSegment{name, itemIndex})
}

func (d *decoder) popPath() { d.path = d.path[:len(d.path)-1] }
