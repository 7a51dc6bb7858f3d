// Package bench holds the benchmarks, and makes the seeded calls that they run.
package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode/utf16"
)

// A Script is a kind of text.
type Script string

// The scripts. Escaped is Unicode with quotes and newlines, sent as Python's json.dumps sends it.
const (
	ASCII   Script = "ascii"
	Unicode Script = "unicode"
	Escaped Script = "escaped"
)

var (
	englishWords = strings.Fields(`add the billing service invoice schema with tests for every failure path and return a typed error
		when input is not valid move legacy handler behind small interface internal/server.go run make verify cache retry queue`)
	multilingualWords = append(strings.Fields(`Überprüfung données größer añadir Проверить сервис δοκιμή 請求書を作成 测试 오류 🚀 naïve`), englishWords[:12]...)
	wordsByScript     = map[Script][]string{ASCII: englishWords, Unicode: multilingualWords, Escaped: append([]string{`"quoted"`, "two\nlines", `C:\dir`}, multilingualWords...)}
)

// A Source makes the arguments of calls.
type Source struct {
	*rand.Rand
	script Script
}

// NewSource returns a source that makes the same sequence for the same seed.
func NewSource(seed uint64, script Script) Source {
	return Source{rand.New(rand.NewPCG(seed, 0)), script}
}

// GenerateText returns a JSON string of about size bytes of text.
func (s Source) GenerateText(size int) string {
	var text []string
	for list := wordsByScript[s.script]; size > 0; size -= len(text[len(text)-1]) + 1 {
		text = append(text, list[s.IntN(len(list))])
	}
	quoted, _ := json.Marshal(strings.Join(text, " ")) // a string always encodes
	if s.script != Escaped {
		return string(quoted)
	}
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(string(quoted))) {
		if unit < 0x80 {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return string(ascii)
}

// GenerateTitledTask returns the arguments of a task with only a title.
func (s Source) GenerateTitledTask() string { return `{"title":` + s.GenerateText(30) + `}` }

// GeneratePlannedTask returns the arguments of a task with a plan of about 1 KB.
func (s Source) GeneratePlannedTask(kind string) string {
	generateList := func(items, size int) string {
		texts := make([]string, items)
		for i := range texts {
			texts[i] = s.GenerateText(size)
		}
		return "[" + strings.Join(texts, ",") + "]"
	}
	return fmt.Sprintf(`{"title":%s,"description":%s,"acceptance_criteria":%s,"steps":%s,"context":%s,"verification":%s,"priority":%q,"type":%q}`,
		s.GenerateText(30), s.GenerateText(180), generateList(3, 60), generateList(5, 50), generateList(3, 35), generateList(2, 30), []string{"low", "medium", "high"}[s.IntN(3)], kind)
}
