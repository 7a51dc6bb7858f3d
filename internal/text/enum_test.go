package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agenda/agenda/internal/text"
)

func TestMatchEnum(t *testing.T) {
	choices := []string{"1", "15", "-2", "2.5", "v12", "A", "name", "offset_1", "in_progress", "done", "MB", "Mb", "level_3"}
	for word, expected := range map[string]string{
		"In Progress": "in_progress", "inProgress": "in_progress", " in - progress\n": "in_progress", "Finished": "done",
		" 15 ": "15", " -2": "-2", "2.5": "2.5", "V12": "v12", "Level-3": "level_3", "level3": "level_3", "_name": "name", "Mb": "Mb",

		"1.5": "", "1-5": "", "1 5": "", "1_5": "", "1 . 5": "", ".15": "", "-1": "", "2": "", "25": "", "2-5": "", "v1.2": "",
		"A-": "", "-name": "", ".name": "", "offset -1": "", "mb": "", "canceled": "", "": "",
	} {
		actual, found := text.MatchEnum(word, choices)
		assert.Equal(t, expected, actual, word)
		assert.Equal(t, expected != "", found, word)
	}
}
