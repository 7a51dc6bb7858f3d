package configfile

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

const whitespace = " \t\r\n"

// A container is a JSON object or array in one form. For an array's element,
// Name holds only the comments and whitespace that precede it.
type container struct {
	children []hujson.ObjectMember
	// closingExtra is the comments and whitespace before the closing bracket.
	closingExtra hujson.Extra
}

func newContainer(value *hujson.Value) (c container) {
	switch value := value.Value.(type) {
	case *hujson.Object:
		c = container{value.Members, value.AfterExtra}
	case *hujson.Array:
		for _, element := range value.Elements {
			c.children = append(c.children, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: element.BeforeExtra}, Value: element})
		}
		c.closingExtra = value.AfterExtra
	}
	return c
}

func (c *container) storeIn(value *hujson.Value) {
	switch value := value.Value.(type) {
	case *hujson.Object:
		value.Members, value.AfterExtra = c.children, c.closingExtra
	case *hujson.Array:
		value.Elements, value.AfterExtra = nil, c.closingExtra
		for _, child := range c.children {
			child.Value.BeforeExtra = child.Name.BeforeExtra
			value.Elements = append(value.Elements, child.Value)
		}
	}
}

// hasTrailingComma follows hujson, which writes one if the last value's AfterExtra is not nil.
func (c *container) hasTrailingComma() bool {
	return len(c.children) > 0 && c.children[len(c.children)-1].Value.AfterExtra != nil
}

// appendChild adds child after the comments that follow the last child.
func (c *container) appendChild(child hujson.ObjectMember) {
	if c.hasTrailingComma() {
		child.Value.AfterExtra = hujson.Extra{}
	}
	child.Name.BeforeExtra = prependComments(c.closingExtra, child.Name.BeforeExtra)
	c.closingExtra = c.closingExtra[len(bytes.TrimRight(c.closingExtra, whitespace)):]
	c.children = append(c.children, child)
}

// deleteChild is the inverse of appendChild. It keeps the comments that precede the child.
func (c *container) deleteChild(index int) {
	precedingExtra, hasTrailingComma := c.children[index].Name.BeforeExtra, c.hasTrailingComma()
	c.children = slices.Delete(c.children, index, index+1)
	if index < len(c.children) {
		next := &c.children[index].Name
		next.BeforeExtra = prependComments(precedingExtra, next.BeforeExtra)
		return
	}
	c.closingExtra = prependComments(precedingExtra, c.closingExtra)
	if index > 0 {
		last := &c.children[index-1].Value
		if hasTrailingComma {
			last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
		} else {
			c.closingExtra, last.AfterExtra = slices.Concat(last.AfterExtra, c.closingExtra), nil
		}
	} else if len(bytes.TrimSpace(c.closingExtra)) == 0 {
		c.closingExtra = nil
	}
}

// prependComments returns extra, preceded by source without its trailing whitespace.
func prependComments(source, extra hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(source, whitespace)
	endsWithNewline := len(comments) > 0 && bytes.Contains(source[len(comments):], []byte("\n"))
	if endsWithNewline && !bytes.HasPrefix(bytes.TrimLeft(extra, " \t\r"), []byte("\n")) {
		comments = source // a line comment needs its newline
	}
	return slices.Concat(comments, extra)
}
