// Package plainjson converts between JSON and the few kinds of value that model files and
// reports hold. It is tested against encoding/json, which would add 0.3 MB to every program
// that opens a model, and take longer over its numbers than a command takes over its rows.
package plainjson

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sbridge/sbridge/internal/parallel"
)

// Space is what JSON allows between its tokens.
const Space = " \t\r\n"

const maxDepth = 100

// Numbers is an array that starts with a number.
type Numbers struct {
	Values []float64
	Err    error // if an entry is not a finite number

	text []byte // between the brackets
}

// Parse returns the value in text: nil, a bool, a float64, a string, a *[Numbers], a []any
// or a map[string]any. An error names its line. A number may take any form that
// strconv.ParseFloat reads, if it is finite and starts as in JSON.
func Parse(text []byte) (any, error) {
	p := &parser{text: text, rest: text}
	value := p.value(0)
	if p.skip(); len(p.rest) > 0 {
		p.expected("the end of the text")
	}
	if p.err != nil {
		return nil, p.err
	}
	// Nearly all of a model is in these.
	parallel.Ranges(len(p.arrays), 16, func(lo, hi int) {
		for _, array := range p.arrays[lo:hi] {
			array.convert()
		}
	})
	return value, nil
}

func (n *Numbers) convert() {
	values := make([]float64, 0, 1+bytes.Count(n.text, []byte(",")))
	for entry := range bytes.SplitSeq(n.text, []byte(",")) {
		entry = bytes.TrimSpace(entry)
		x, ok := number(entry)
		if !ok {
			n.Err = fmt.Errorf("entry %d is %.40q, not a finite number", len(values)+1, entry)
			return
		}
		values = append(values, x)
	}
	n.Values = values
}

func number(text []byte) (x float64, ok bool) {
	x, err := strconv.ParseFloat(string(text), 64)
	return x, err == nil && math.Abs(x) <= math.MaxFloat64
}

// A parser that has failed has no text left, so its loops end.
type parser struct {
	text, rest []byte
	arrays     []*Numbers
	err        error
}

// expected fails, unless the parser already has.
func (p *parser) expected(what string) {
	if p.err == nil {
		line, found := 1+bytes.Count(p.text[:len(p.text)-len(p.rest)], []byte("\n")), "the text ends"
		if len(p.rest) > 0 {
			found = fmt.Sprintf("there is %.12q", p.rest)
		}
		p.err, p.rest = fmt.Errorf("line %d is not valid JSON: %s where %s should be", line, found, what), nil
	}
}

func (p *parser) skip() { p.rest = bytes.TrimLeft(p.rest, Space) }

// takes moves to the next token, and past it if it is the given one.
func (p *parser) takes(token string) (found bool) {
	p.skip()
	p.rest, found = bytes.CutPrefix(p.rest, []byte(token))
	return found
}

func (p *parser) atNumber() bool {
	p.skip()
	return len(p.rest) > 0 && (p.rest[0] == '-' || '0' <= p.rest[0] && p.rest[0] <= '9')
}

// upTo returns the length of the text before the first of some characters, or of all that is left.
func (p *parser) upTo(characters string) int {
	if n := bytes.IndexAny(p.rest, characters); n >= 0 {
		return n
	}
	return len(p.rest)
}

func (p *parser) value(depth int) any {
	switch {
	case depth > maxDepth:
		p.expected("less nesting")
	case p.takes("{"):
		return p.object(depth + 1)
	case p.takes("["):
		return p.array(depth + 1)
	case p.takes(`"`):
		return p.quoted()
	case p.takes("true"):
		return true
	case p.takes("false"):
		return false
	case p.atNumber():
		n := p.upTo(Space + ",]}")
		if x, ok := number(p.rest[:n]); ok {
			p.rest = p.rest[n:]
			return x
		}
		p.expected("a finite number")
	case !p.takes("null"):
		p.expected("a value")
	}
	return nil
}

// more reports whether another entry follows the n that have been read of an array or object.
func (p *parser) more(n int, end string) bool {
	if p.takes(end) {
		return false
	}
	if n > 0 && !p.takes(",") {
		p.expected("a comma or " + end)
	}
	return p.err == nil
}

func (p *parser) object(depth int) map[string]any {
	members := map[string]any{}
	for p.more(len(members), "}") {
		if !p.takes(`"`) {
			p.expected("a name in quotes")
		}
		name := p.quoted()
		if !p.takes(":") {
			p.expected("a colon")
		}
		members[name] = p.value(depth)
	}
	return members
}

func (p *parser) array(depth int) any {
	if p.atNumber() {
		array := &Numbers{text: p.rest[:p.upTo("]")]}
		p.arrays, p.rest = append(p.arrays, array), p.rest[len(array.text):]
		p.more(1, "]")
		return array
	}
	entries := []any{}
	for p.more(len(entries), "]") {
		entries = append(entries, p.value(depth))
	}
	return entries
}

// quoted returns the rest of a string, whose escapes are units of UTF-16.
func (p *parser) quoted() string {
	var units []uint16
	for {
		r, size := utf8.DecodeRune(p.rest)
		switch {
		case r == '"':
			p.rest = p.rest[1:]
			return string(utf16.Decode(units))
		case r < ' ' || size == 0:
			p.expected("a closing quote")
			return ""
		case r == '\\':
			units = append(units, p.escape())
		default:
			units, p.rest = utf16.AppendRune(units, r), p.rest[size:]
		}
	}
}

func (p *parser) escape() uint16 {
	if len(p.rest) >= 2 {
		if i := strings.IndexByte(`"\/bfnrt`, p.rest[1]); i >= 0 {
			p.rest = p.rest[2:]
			return uint16("\"\\/\b\f\n\r\t"[i])
		}
	}
	if len(p.rest) >= 6 && p.rest[1] == 'u' {
		if unit, err := strconv.ParseUint(string(p.rest[2:6]), 16, 16); err == nil {
			p.rest = p.rest[6:]
			return uint16(unit)
		}
	}
	p.expected("an escape")
	return 0
}
