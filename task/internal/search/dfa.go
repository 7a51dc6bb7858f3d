package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// maxStateCount bounds the memory of a dfa, which discards its states when it has this many.
	maxStateCount = 4096
	// maxClassCount bounds the transitions of a state. Runes of further classes stay unclassified.
	maxClassCount = 64

	unclassified   = 0 // no transition is cached for this class
	endOfTextClass = 1
	noRune         = -1 // precedes and follows every text, as in syntax.EmptyOpContext
)

// A dfa is a deterministic automaton for a pattern. It computes each transition
// on first use, so most runes cost one table lookup. Package regexp has no such
// engine: its cost for a rune grows with the pattern. A dfa is not safe for concurrent use.
type dfa struct {
	program    *syntax.Prog
	assertions syntax.EmptyOp // those that occur in program
	isAnchored bool           // every match starts at the start of the text
	start      *state
	states     map[string]*state

	// Runes that program cannot distinguish share a class, and thus their transitions.
	classByRune      []uint8
	classBySignature map[string]uint8

	// These buffers are reused by each transition.
	isVisited []bool
	threads   []uint32
	key       []byte
}

// A state is the set of partial matches at a position in the text.
type state struct {
	threads       []uint32 // sorted indexes in program.Inst; each thread has consumed a rune
	previous      rune
	canStartMatch bool
	next          [maxClassCount]*state
}

// The final states.
var accepted, rejected = new(state), new(state)

func newDFA(program *syntax.Prog) *dfa {
	d := &dfa{
		program: program, isAnchored: program.StartCond()&syntax.EmptyBeginText != 0,
		start: &state{previous: noRune, canStartMatch: true}, states: map[string]*state{},
		classBySignature: map[string]uint8{}, isVisited: make([]bool, len(program.Inst)),
	}
	for _, inst := range program.Inst {
		if inst.Op == syntax.InstEmptyWidth {
			d.assertions |= syntax.EmptyOp(inst.Arg)
		}
	}
	return d
}

// matchText reports whether regexp's FindString would return a match that is not empty.
func (d *dfa) matchText(text string) bool {
	for current := d.start; ; {
		current, text = d.followCachedTransitions(current, text)
		switch {
		case current == accepted || current == rejected:
			return current == accepted
		case text == "":
			return d.getTransition(current, noRune, endOfTextClass) == accepted
		}
		r, size := utf8.DecodeRuneInString(text)
		current, text = d.getTransition(current, r, d.classifyRune(r)), text[size:]
	}
}

// followCachedTransitions is the inner loop. It also stops at a final state, which has no transitions.
func (d *dfa) followCachedTransitions(current *state, text string) (last *state, rest string) {
	classByRune := d.classByRune
	for i, r := range text {
		if int(r) >= len(classByRune) || current.next[classByRune[r]] == nil {
			return current, text[i:]
		}
		current = current.next[classByRune[r]]
	}
	return current, ""
}

func (d *dfa) getTransition(from *state, r rune, class uint8) *state {
	if class == unclassified {
		return d.computeTransition(from, r)
	}
	if from.next[class] == nil {
		from.next[class] = d.computeTransition(from, r)
	}
	return from.next[class]
}

func (d *dfa) computeTransition(from *state, r rune) *state {
	clear(d.isVisited)
	d.threads = d.threads[:0]
	context := syntax.EmptyOpContext(from.previous, r)
	for _, pc := range from.threads {
		if d.advanceThread(pc, context, r) {
			return accepted
		}
	}
	// After an empty match, only an earlier or preferred thread can still be the leftmost match.
	canStartMatch := from.canStartMatch && !d.advanceThread(uint32(d.program.Start), context, r) && !d.isAnchored
	if r == noRune || len(d.threads) == 0 && !canStartMatch {
		return rejected
	}
	slices.Sort(d.threads)
	d.key = appendBool(append(d.key[:0], d.getAssertionKey(r)), canStartMatch)
	for _, pc := range d.threads {
		d.key = binary.AppendUvarint(d.key, uint64(pc))
	}
	to := d.states[string(d.key)]
	if to == nil {
		if len(d.states) == maxStateCount {
			clear(d.states)
			clear(d.start.next[:])
		}
		to = &state{threads: slices.Clone(d.threads), previous: r, canStartMatch: canStartMatch}
		d.states[string(d.key)] = to
	}
	return to
}

// advanceThread follows the instructions from pc in order of preference, and adds
// to d.threads those that consume r. It stops and returns true at a match.
func (d *dfa) advanceThread(pc uint32, context syntax.EmptyOp, r rune) bool {
	if d.isVisited[pc] {
		return false
	}
	d.isVisited[pc] = true
	switch inst := &d.program.Inst[pc]; inst.Op {
	case syntax.InstMatch:
		return true
	case syntax.InstAlt, syntax.InstAltMatch:
		return d.advanceThread(inst.Out, context, r) || d.advanceThread(inst.Arg, context, r)
	case syntax.InstCapture, syntax.InstNop:
		return d.advanceThread(inst.Out, context, r)
	case syntax.InstEmptyWidth:
		return syntax.EmptyOp(inst.Arg)&^context == 0 && d.advanceThread(inst.Out, context, r)
	default:
		if inst.MatchRune(r) {
			d.threads = append(d.threads, inst.Out)
		}
		return false
	}
}

func (d *dfa) classifyRune(r rune) uint8 {
	if missingCount := int(r) + 1 - len(d.classByRune); missingCount > 0 {
		d.classByRune = append(d.classByRune, make([]uint8, missingCount)...)
	}
	if d.classByRune[r] == unclassified {
		d.key = append(d.key[:0], d.getAssertionKey(r))
		for i := range d.program.Inst {
			d.key = appendBool(d.key, d.program.Inst[i].MatchRune(r))
		}
		if class := endOfTextClass + 1 + len(d.classBySignature); class < maxClassCount && d.classBySignature[string(d.key)] == unclassified {
			d.classBySignature[string(d.key)] = uint8(class)
		}
		d.classByRune[r] = d.classBySignature[string(d.key)]
	}
	return d.classByRune[r]
}

// getAssertionKey is equal for runes that the program's assertions treat alike on either side.
func (d *dfa) getAssertionKey(r rune) byte {
	return byte((syntax.EmptyOpContext(r, ' ') | syntax.EmptyOpContext(' ', r)) & d.assertions)
}

func appendBool(b []byte, value bool) []byte {
	if value {
		return append(b, 1)
	}
	return append(b, 0)
}
