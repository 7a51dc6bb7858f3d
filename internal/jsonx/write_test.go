package jsonx_test

import (
	"encoding/json"
	"encoding/json/jsontext"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/jsonx"
)

func TestQuoteEscapesEachCharacterAtEachOffset(t *testing.T) {
	for r := range rune(0x300) {
		for offset := range 18 {
			expected := strings.Repeat("a", offset) + string(r) + strings.Repeat("é", 17-offset)
			var actual string
			require.NoError(t, json.Unmarshal(jsonx.AppendQuote(nil, expected), &actual))
			require.Equal(t, expected, actual)
		}
	}
	require.Equal(t, `"<a & b>"`, string(jsonx.AppendQuote(nil, "<a & b>")))
}

func TestAppendTimestampMatchesTimeFormat(t *testing.T) {
	random, zone := rand.New(rand.NewPCG(1, 0)), time.FixedZone("", -7*3600)
	for year := -5; year < 10_005; year++ {
		instant := time.Date(year, 1, random.IntN(365), 0, 0, random.IntN(86_400), random.IntN(1e9), zone)
		require.Equal(t, instant.UTC().Format("2006-01-02T15:04:05.000Z"), string(jsonx.AppendTimestamp(nil, instant)))
	}
}

func BenchmarkAppendTimestamp(b *testing.B) {
	buffer, now := make([]byte, 0, 32), time.Now()
	for b.Loop() {
		jsonx.AppendTimestamp(buffer, now)
	}
}

func BenchmarkAppendQuote(b *testing.B) {
	buffer := make([]byte, 0, 256)
	for name, s := range map[string]string{
		"ascii":   "add the invoice schema with tests for every failure path",
		"unicode": "Überprüfung сервис 請求書を作成 with tests",
		"escaped": "add the \"invoice\" schema\nwith tests for C:\\dir and paths",
	} {
		b.Run(name+"/jsonx", func(b *testing.B) {
			for b.Loop() {
				jsonx.AppendQuote(buffer, s)
			}
		})
		b.Run(name+"/jsontext", func(b *testing.B) {
			for b.Loop() {
				if _, err := jsontext.AppendQuote(buffer, s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
