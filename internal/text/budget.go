package text

import "unicode/utf8"

// A Budget reports when a growing buffer exceeds a limit in code points. It
// counts each byte once, and none while the length in bytes is within the limit.
type Budget struct {
	Limit int

	countedBytes, codePointCount int
}

// Fits reports whether b and extraLength more code points are within the limit.
// Each b must extend the previous one.
func (u *Budget) Fits(b []byte, extraLength int) bool {
	if u.codePointCount+len(b)-u.countedBytes+extraLength <= u.Limit {
		return true
	}
	u.codePointCount += utf8.RuneCount(b[u.countedBytes:])
	u.countedBytes = len(b)
	return u.codePointCount+extraLength <= u.Limit
}
