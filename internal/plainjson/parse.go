// Package plainjson converts between JSON and the few kinds of value that model files and
// reports hold. encoding/json checks the syntax. Its Marshal and Unmarshal are not used,
// because they would add a third of a megabyte to every program that opens a model.
package plainjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/sbridge/sbridge/internal/parallel"
)

// Space is what JSON allows between its tokens.
const Space = " \t\r\n"

// Numbers is an array that starts with a number.
type Numbers struct {
	Values []float64
	Err    error // if an entry is not a finite number

	text []byte // between the brackets
}

// Parse returns the value in text: nil, a bool, a float64, a string, a *[Numbers], a []any
// or a map[string]any. An error names its line.
//
// Nearly all of a model is arrays of numbers, and checking their syntax first would take
// longer than a command spends on its rows. So they are lifted out and converted in
// parallel, and only the outline that is left is checked.
func Parse(text []byte) (any, error) {
	outline, arrays := lift(text)
	p := parser{outline: outline, arrays: arrays}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Indent(new(bytes.Buffer), outline, "", "")); ok {
		return nil, fmt.Errorf("line %d is not valid JSON: %w", p.line(int(syntax.Offset)-1), syntax)
	}
	parallel.Ranges(len(arrays), 16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			arrays[i].convert()
		}
	})
	value := p.value()
	return value, p.err
}

// lift collects the arrays of numbers in text, and returns an outline that has [0] for
// each of them, and as many lines.
func lift(text []byte) (outline []byte, arrays []Numbers) {
	quoted := false
	for len(text) > 0 {
		c := text[0]
		outline, text = append(outline, c), text[1:]
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\\' && len(text) > 0:
			outline, text = append(outline, text[0]), text[1:]
		case c == '[' && !quoted && startsWithNumber(text):
			inside, _, _ := bytes.Cut(text, []byte("]"))
			outline = append(append(outline, '0'), bytes.Repeat([]byte("\n"), bytes.Count(inside, []byte("\n")))...)
			arrays, text = append(arrays, Numbers{text: inside}), text[len(inside):]
		}
	}
	return outline, arrays
}

func startsWithNumber(text []byte) bool {
	text = bytes.TrimLeft(text, Space)
	return len(text) > 0 && (text[0] == '-' || '0' <= text[0] && text[0] <= '9')
}

func (n *Numbers) convert() {
	values := make([]float64, 0, 1+bytes.Count(n.text, []byte(",")))
	for entry := range bytes.SplitSeq(n.text, []byte(",")) {
		entry = bytes.TrimSpace(entry)
		x, err := strconv.ParseFloat(string(entry), 64)
		if err != nil || !(math.Abs(x) <= math.MaxFloat64) {
			n.Err = fmt.Errorf("entry %d is %.40q, not a finite number", len(values)+1, entry)
			return
		}
		values = append(values, x)
	}
	n.Values = values
}

// A parser walks an outline that is known to be valid, so commas and colons tell it nothing.
type parser struct {
	outline []byte
	at      int
	arrays  []Numbers // those still to come
	err     error
}

func (p *parser) line(at int) int { return 1 + bytes.Count(p.outline[:max(0, at)], []byte("\n")) }

// takes moves to the next token, and past it if it is c.
func (p *parser) takes(c byte) bool {
	p.at = len(p.outline) - len(bytes.TrimLeft(p.outline[p.at:], Space+",:"))
	found := p.outline[p.at] == c
	if found {
		p.at++
	}
	return found
}

func (p *parser) value() any {
	switch {
	case p.takes('"'):
		return p.quoted()
	case p.takes('{'):
		members := map[string]any{}
		for !p.takes('}') {
			name := p.value().(string)
			members[name] = p.value()
		}
		return members
	case p.takes('['):
		if p.takes('0') && p.takes(']') {
			array := &p.arrays[0]
			p.arrays = p.arrays[1:]
			return array
		}
		entries := []any{}
		for !p.takes(']') {
			entries = append(entries, p.value())
		}
		return entries
	}
	rest := p.outline[p.at:]
	if end := bytes.IndexAny(rest, Space+",]}"); end >= 0 {
		rest = rest[:end]
	}
	p.at += len(rest)
	switch rest[0] {
	case 'n':
		return nil
	case 't', 'f':
		return rest[0] == 't'
	}
	x, err := strconv.ParseFloat(string(rest), 64)
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("line %d: the number %.40s is out of range", p.line(p.at), rest)
	}
	return x
}

// quoted returns the rest of a string, whose escapes are units of UTF-16.
func (p *parser) quoted() string {
	var units []uint16
	for {
		rest := p.outline[p.at:]
		plain := bytes.IndexAny(rest, `"\`)
		units = append(units, utf16.Encode(bytes.Runes(rest[:plain]))...)
		switch rest, p.at = rest[plain:], p.at+plain+1; {
		case rest[0] == '"':
			return string(utf16.Decode(units))
		case rest[1] == 'u':
			unit, _ := strconv.ParseUint(string(rest[2:6]), 16, 16)
			units, p.at = append(units, uint16(unit)), p.at+5
		default:
			units, p.at = append(units, uint16("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, rest[1])])), p.at+1
		}
	}
}
