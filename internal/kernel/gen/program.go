package main

import (
	"fmt"
	"slices"
	"strings"
)

// A register is virtual until its program is complete, and then gets a number.
type register struct {
	bank        *bank
	number      int
	first, last int // the instructions between which it is live
}

// A bank is a set of interchangeable physical registers.
type bank struct{ names []string }

func numbered(prefix string, n int) *bank {
	b := new(bank)
	for i := range n {
		b.names = append(b.names, fmt.Sprint(prefix, i))
	}
	return b
}

// Format prints the register's number for the verb %d, and otherwise its name.
func (r *register) Format(f fmt.State, verb rune) {
	if verb == 'd' {
		fmt.Fprint(f, r.number)
	} else {
		fmt.Fprint(f, r.bank.names[r.number])
	}
}

// A text is an instruction or an operand, whose formatting waits for its registers' numbers.
type text struct {
	format string
	args   []any
}

func textf(format string, args ...any) text { return text{format, args} }

func (t text) String() string { return fmt.Sprintf(t.format, t.args...) }

func (t text) registers() (all []*register) {
	for _, arg := range t.args {
		switch arg := arg.(type) {
		case *register:
			all = append(all, arg)
		case text:
			all = append(all, arg.registers()...)
		}
	}
	return all
}

type instruction struct {
	text
	from, to *register // of a plain copy, which is dropped if the two can share a number
}

// A program is the body of one function.
type program struct {
	code   []instruction
	loops  [][2]int // first and last instruction, inner loops first
	labels int
	frame  int // bytes of stack
}

func (p *program) emit(format string, args ...any) {
	p.code = append(p.code, instruction{text: textf(format, args...)})
}

func (p *program) emitCopy(format string, from, to *register) {
	p.code = append(p.code, instruction{textf(format, from, to), from, to})
}

func (p *program) label() string {
	p.labels++
	return fmt.Sprint("l", p.labels)
}

// block and loop serve the back ends that can jump to any label.

func (p *program) block(label string, body func()) {
	body()
	p.emit("%s:", label)
}

func (p *program) loop(label string, body func()) {
	p.emit("%s:", label)
	body()
}

// lifetimes finds where each register is live. One that enters a loop lives to the loop's end.
func (p *program) lifetimes() (all []*register) {
	seen := map[*register]bool{}
	for i, in := range p.code {
		for _, r := range in.registers() {
			if !seen[r] {
				seen[r], r.first = true, i
				all = append(all, r)
			}
			r.last = i
		}
	}
	for _, loop := range p.loops {
		for _, r := range all {
			if r.first < loop[0] && r.last >= loop[0] {
				r.last = max(r.last, loop[1])
			}
		}
	}
	return all
}

// allocate numbers the registers by linear scan. It never spills: a kernel that needs
// too many must park a value or take smaller steps.
func (p *program) allocate() {
	var live []*register
	for _, r := range p.lifetimes() {
		live = slices.DeleteFunc(live, func(s *register) bool { return s.last <= r.first })
		taken := make([]bool, len(r.bank.names))
		for _, s := range live {
			if s.bank == r.bank {
				taken[s.number] = true
			}
		}
		r.number = slices.Index(taken, false)
		if from := p.code[r.first].from; from != nil && !taken[from.number] {
			r.number = from.number
		}
		// A value that only serves to be copied by the next instruction is made in place.
		if next := p.code[r.last]; r.last == r.first+1 && next.from == r && next.to.first < r.first {
			r.number = next.to.number
			continue
		}
		if r.number < 0 {
			panic(fmt.Sprintf("out of registers like %s at %q", r.bank.names[0], p.code[r.first].format))
		}
		live = append(live, r)
	}
}

// listing returns the finished assembly.
func (p *program) listing() string {
	p.allocate()
	var b strings.Builder
	for _, in := range p.code {
		if in.from != nil && in.from.number == in.to.number {
			continue
		}
		if !strings.HasSuffix(in.format, ":") {
			b.WriteByte('\t')
		}
		fmt.Fprintln(&b, in.text)
	}
	return b.String()
}

// A pool holds the constants of one assembly file.
type pool struct{ words []uint64 }

// offset returns the place, in bytes, of a run of words, which it adds if need be.
// A run is aligned to its own length.
func (p *pool) offset(run ...uint64) int {
	for i := 0; i+len(run) <= len(p.words); i += len(run) {
		if slices.Equal(p.words[i:i+len(run)], run) {
			return 8 * i
		}
	}
	for len(p.words)%len(run) != 0 {
		p.words = append(p.words, 0)
	}
	p.words = append(p.words, run...)
	return 8 * (len(p.words) - len(run))
}

func (p *pool) listing() string {
	if len(p.words) == 0 {
		return ""
	}
	var b strings.Builder
	for i, word := range p.words {
		fmt.Fprintf(&b, "DATA pool<>+%d(SB)/8, $0x%016x\n", 8*i, word)
	}
	fmt.Fprintf(&b, "GLOBL pool<>(SB), RODATA|NOPTR, $%d\n", 8*len(p.words))
	return b.String()
}
