package main

import (
	"fmt"
	"go/format"
	"slices"
	"strings"
)

// dispatch returns, for each kernel, a function that calls the version in use, and the
// declarations of arch's assembly.
func dispatch(constraint, arch string) []byte {
	own := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return t.arch != arch })
	out := fmt.Appendf(nil, header+"package kernel\n", constraint)
	for _, k := range kernels {
		out = append(out, k.dispatcher(own)...)
		if len(own) > 0 {
			out = append(out, k.cutter(own)...)
		}
		for _, t := range own {
			out = fmt.Appendf(out, "\n//go:noescape\nfunc %s\n", k.signature(t.name))
		}
	}
	out, err := format.Source(out)
	if err != nil {
		panic(err)
	}
	return out
}

func (k kernel) signature(suffix string) string {
	if k.value != nil {
		return fmt.Sprintf("%s%s(%s) float64", k.name, suffix, k.parameters)
	}
	return fmt.Sprintf("%s%s(%s)", k.name, suffix, k.parameters)
}

// handOver returns a statement that passes k's arguments to the version with the suffix.
func (k kernel) handOver(suffix string) string {
	names, _ := k.fields()
	call := fmt.Sprintf("%s%s(%s)\n", k.name, suffix, strings.Join(names, ", "))
	if k.value != nil {
		return "return " + call
	}
	return call
}

// handOverIf is handOver under a condition, and ends the function.
func (k kernel) handOverIf(condition, suffix string) string {
	if k.value != nil {
		return fmt.Sprintf("if %s {\n%s}\n", condition, k.handOver(suffix))
	}
	return fmt.Sprintf("if %s {\n%sreturn\n}\n", condition, k.handOver(suffix))
}

// dispatcher returns the function that k's wrapper calls.
func (k kernel) dispatcher(own []target) string {
	var body string
	if len(own) > 0 {
		body = k.handOverIf("long("+k.size+") && active != portable", "InPieces")
	}
	for _, t := range own {
		body += k.handOverIf("active == "+strings.ToLower(t.name), t.name)
	}
	return fmt.Sprintf("\nfunc %s {\n%s%s}\n", k.signature(""), body, k.handOver("Go"))
}

// cutter returns the function that gives a long call to the assembly one piece at a time.
func (k kernel) cutter(own []target) string {
	var before, gain, after, cases string
	if k.wholeDepth {
		depth := k.size[strings.LastIndex(k.size, " ")+1:]
		before = k.handOverIf(depth+" > maxDepth", "Go")
	}
	if k.value != nil {
		before, gain, after = before+"var total float64\n", "total += ", "return total\n"
	}
	for _, t := range own {
		cases += fmt.Sprintf("case %s:\n%s%s%s(%s)\n", strings.ToLower(t.name), gain, k.name, t.name, k.piece)
	}
	return fmt.Sprintf("\nfunc %s {\n%seachPiece(%s, func(at piece) {\nswitch active {\n%s}\n})\n%s}\n",
		k.signature("InPieces"), before, k.size, cases, after)
}
