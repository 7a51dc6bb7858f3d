// Package jsonx appends compact JSON without reflection or HTML escaping, several times faster than a marshaller.
package jsonx

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"time"
)

// AppendComma separates the next member from the one before it, if there is one.
func AppendComma(b []byte) []byte {
	if last := b[len(b)-1]; last != '{' && last != '[' {
		return append(b, ',')
	}
	return b
}

// AppendKey begins a member of an open object. The name must need no escaping.
func AppendKey(b []byte, name string) []byte {
	b = append(AppendComma(b), '"')
	return append(append(b, name...), '"', ':')
}

// AppendString appends a string member.
func AppendString(b []byte, name, s string) []byte { return AppendQuote(AppendKey(b, name), s) }

// AppendOptionalString appends a string member unless s is empty.
func AppendOptionalString(b []byte, name, s string) []byte {
	if s == "" {
		return b
	}
	return AppendString(b, name, s)
}

// AppendStrings appends a member that is an array of strings.
func AppendStrings(b []byte, name string, items []string) []byte {
	b = append(AppendKey(b, name), '[')
	for _, s := range items {
		b = AppendQuote(AppendComma(b), s)
	}
	return append(b, ']')
}

// AppendInt appends an integer member.
func AppendInt[N int | int64](b []byte, name string, n N) []byte {
	return strconv.AppendInt(AppendKey(b, name), int64(n), 10)
}

// AppendBool appends a boolean member.
func AppendBool(b []byte, name string, v bool) []byte {
	return strconv.AppendBool(AppendKey(b, name), v)
}

// AppendTime appends a member that is a timestamp; see [AppendTimestamp].
func AppendTime(b []byte, name string, t time.Time) []byte {
	return append(AppendTimestamp(append(AppendKey(b, name), '"'), t), '"')
}

// AppendTimestamp appends t in UTC to the millisecond, unquoted.
func AppendTimestamp(b []byte, t time.Time) []byte {
	t = t.UTC()
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(b, "2006-01-02T15:04:05.000Z") // several times slower
	}
	hour, minute, second := t.Clock()
	millisecond := t.Nanosecond() / 1e6
	b = appendTwoDigits(appendTwoDigits(b, year/100), year%100)
	b = appendTwoDigits(append(b, '-'), int(month))
	b = appendTwoDigits(append(b, '-'), day)
	b = appendTwoDigits(append(b, 'T'), hour)
	b = appendTwoDigits(append(b, ':'), minute)
	b = appendTwoDigits(append(b, ':'), second)
	b = appendTwoDigits(append(b, '.'), millisecond/10)
	return append(b, byte('0'+millisecond%10), 'Z')
}

func appendTwoDigits(b []byte, n int) []byte {
	return append(b, byte('0'+uint(n)/10), byte('0'+uint(n)%10))
}

// escapes holds the escape of each byte that needs one.
var escapes = func() (table [256]string) {
	const hex = "0123456789abcdef"
	for c := range ' ' {
		table[c] = `\u00` + hex[c>>4:][:1] + hex[c&15:][:1]
	}
	table['"'], table['\\'], table['\n'], table['\r'], table['\t'] = `\"`, `\\`, `\n`, `\r`, `\t`
	return table
}()

// AppendQuote appends s, which must be valid UTF-8, as a JSON string. It
// is several times faster than jsontext.AppendQuote: see BenchmarkAppendQuote.
func AppendQuote(b []byte, s string) []byte {
	b = append(b, '"')
	for {
		n := countUnescapedPrefix(s)
		if b = append(b, s[:n]...); n == len(s) {
			return append(b, '"')
		}
		b, s = append(b, escapes[s[n]]...), s[n+1:]
	}
}

// countUnescapedPrefix counts the leading bytes of s that need no escape, eight
// at a time. The subtractions set the high bit of a control character, a quote
// or a backslash.
func countUnescapedPrefix(s string) (n int) {
	const lowBits, highBits = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(s); n += 8 {
		x := binary.LittleEndian.Uint64([]byte(s[n : n+8]))
		if found := ((x - lowBits*' ') | ((x ^ lowBits*'"') - lowBits) | ((x ^ lowBits*'\\') - lowBits)) &^ x & highBits; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(s) && escapes[s[n]] == "" {
		n++
	}
	return n
}
