package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/sbridge/sbridge/cmd/internal/option"
)

// options are the command line of a call. Each flag checks its own value, and may be
// given once. A word of its usage in back quotes names that value in the help.
type options struct {
	args          []string
	flags         *flag.FlagSet
	declared      []string // in the order of the help
	given         map[string]bool
	rules         []func() error
	inputs        []string // every file that the call reads
	formerThreads int      // GOMAXPROCS before -threads, or 0
}

func newOptions(args []string) options {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return options{args: args, flags: flags, given: make(map[string]bool)}
}

// declare adds a flag whose value is read by parse.
func declare[T any](o *options, name string, value T, usage string, parse func(string) (T, error)) *T {
	o.declared = append(o.declared, name)
	o.flags.Func(name, usage, func(text string) (err error) {
		if o.given[name] {
			return errors.New("the flag is given twice")
		}
		o.given[name] = true
		value, err = parse(text)
		return err
	})
	return &value
}

// toggle adds a flag with no value.
func (o *options) toggle(name, usage string) *bool {
	o.declared = append(o.declared, name)
	on := new(bool)
	o.flags.BoolFunc(name, usage, func(text string) (err error) {
		*on, err = strconv.ParseBool(text)
		o.given[name] = *on
		return err
	})
	return on
}

// integer adds a flag for a whole number from lo to hi.
func (o *options) integer(name string, value, lo, hi int, usage string) *int {
	return declare(o, name, value, usage, wholeNumber(lo, hi))
}

// maxRows bounds the rows of a draw, so that each has a number that a float64 holds.
const maxRows = 1 << 53

// rowCount adds a flag for a number of rows that is at least lo.
func (o *options) rowCount(name string, lo int64, usage string) *int64 {
	return declare(o, name, 0, usage, wholeNumber(lo, maxRows))
}

// wholeNumber also reads forms such as 1e6.
func wholeNumber[T int | int64](lo, hi T) func(string) (T, error) {
	return func(text string) (T, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || x != math.Floor(x) || x < float64(lo) || x > float64(hi) || x > maxRows {
			return 0, fmt.Errorf("it must be a whole number from %d to %d", lo, hi)
		}
		return T(x), nil
	}
}

// A span is the numbers that a flag accepts.
type span struct {
	words string
	holds func(x float64) bool // of a finite x
}

var (
	anyNumber    = span{"a finite number", func(float64) bool { return true }}
	positive     = span{"a positive number", func(x float64) bool { return x > 0 }}
	fraction     = span{"a number from 0 to 1", func(x float64) bool { return x >= 0 && x <= 1 }}
	openFraction = span{"a number between 0 and 1, and neither", func(x float64) bool { return x > 0 && x < 1 }}
)

func (s span) parse(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) || !s.holds(x) {
		return 0, errors.New("it must be " + s.words)
	}
	return x, nil
}

// number adds a flag for a number.
func (o *options) number(name string, value float64, within span, usage string) *float64 {
	return declare(o, name, value, usage, within.parse)
}

// listOf reads values with commas between them.
func listOf[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) (values []T, err error) {
		for part := range strings.SplitSeq(text, ",") {
			value, err := parse(part)
			if err != nil {
				return nil, fmt.Errorf("at %q, %w", part, err)
			}
			values = append(values, value)
		}
		return values, nil
	}
}

func nonEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("it must not be empty")
	}
	return text, nil
}

// text adds a flag for a string, which is empty only if the flag is not given.
func (o *options) text(name, usage string) *string { return declare(o, name, "", usage, nonEmpty) }

// file adds a flag for a file to read, which no output may then replace.
func (o *options) file(name, usage string) *string {
	return declare(o, name, "", usage, func(path string) (string, error) {
		o.inputs = append(o.inputs, path)
		return nonEmpty(path)
	})
}

// choice adds a flag for one of some named values, which is 0 if the flag is not given.
func choice[T ~int](o *options, name string, names option.Names[T], usage string) *T {
	return declare(o, name, 0, usage, func(text string) (T, error) {
		if value, ok := names.Find(text); ok {
			return value, nil
		}
		return 0, fmt.Errorf("it must be one of %s", names)
	})
}

// seed adds -seed.
func (o *options) seed() *uint64 {
	return declare(o, "seed", 1, "seed the random numbers with `N` (default 1)", func(text string) (uint64, error) {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return 0, errors.New("it must be a whole number from 0 to 2^64 − 1")
		}
		return seed, nil
	})
}

// rule has parse refuse a call for which broken reports true.
func (o *options) rule(broken func() bool, format string, args ...any) {
	o.rules = append(o.rules, func() error {
		if broken() {
			return wrongCallf(format, args...)
		}
		return nil
	})
}

// require has parse refuse a call without the flag.
func (o *options) require(name, purpose string) {
	o.rule(func() bool { return !o.given[name] }, "-%s is needed, %s", name, purpose)
}

// needs has parse refuse a call that has one flag without the other.
func (o *options) needs(name, other string) {
	o.rule(func() bool { return o.given[name] && !o.given[other] }, "-%s has no effect without -%s", name, other)
}

// conflict has parse refuse a call that has both flags.
func (o *options) conflict(name, other, why string) {
	o.rule(func() bool { return o.given[name] && o.given[other] }, "-%s and -%s do not go together: %s", name, other, why)
}

// parse adds -threads, reads the command line, and returns the files on it, which are all
// inputs. There must be one for each name, except that "[NAME]" may be left out and that
// a last name with "..." in it may repeat.
func (o *options) parse(names ...string) (files []string, err error) {
	threads := o.integer("threads", 0, 1, 1024, "use `N` threads, which changes no result (default: one for each processor)")
	if files, err = o.separate(); err != nil {
		return nil, err
	}
	if len(files) < len(names) && names[len(files)][0] != '[' {
		return nil, wrongCallf("%s is missing", names[len(files)])
	}
	if len(files) > len(names) && !strings.Contains(strings.Join(names, ""), "...") {
		return nil, wrongCallf("%q is one argument too many", files[len(names)])
	}
	o.inputs = append(o.inputs, files...)
	if i := slices.Index(o.inputs, "-"); i >= 0 && slices.Contains(o.inputs[i+1:], "-") {
		return nil, wrongCall("only one file can be -, which is standard input")
	}
	for _, rule := range o.rules {
		if err := rule(); err != nil {
			return nil, err
		}
	}
	if *threads > 0 {
		o.formerThreads = runtime.GOMAXPROCS(*threads)
	}
	return files, nil
}

// separate sets the flags, wherever they stand before a "--", and returns the other arguments.
func (o *options) separate() (files []string, err error) {
	args, rest := o.args, []string(nil)
	if i := slices.Index(args, "--"); i >= 0 {
		args, rest = args[:i], args[i+1:]
	}
	for {
		if err := o.flags.Parse(args); err == flag.ErrHelp {
			return nil, err
		} else if err != nil {
			return nil, wrongCall(err.Error())
		}
		if o.flags.NArg() == 0 {
			return append(files, rest...), nil
		}
		files, args = append(files, o.flags.Arg(0)), o.flags.Args()[1:]
	}
}
