// Package timeutil parses and formats durations, dates and schedules as models
// write and read them, and provides the time tool.
//
// Parsing is strict where a guess could be wrong. The whole string must
// parse; "1:30" and "1,5h" are refused as ambiguous, and so is a date whose
// local time a clock change skips or repeats. Every parsing error matches
// tool.ErrInvalid and says what to write instead.
//
// IANA zone names need a zone database. Go uses the system's if there is one,
// and otherwise the copy that importing time/tzdata embeds. A program that may
// run without a system database, as on Windows, must import time/tzdata.
package timeutil
