package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sbridge/sbridge/cmd/internal/option"
)

// say writes a line to standard error.
func (c *call) say(format string, args ...any) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.show("")
	fmt.Fprintf(c.stderr, format+"\n", args...)
}

// note tells the user of something that was done, and warn of something that may be wrong.
func (c *call) note(format string, args ...any) { c.say("note: "+format, args...) }
func (c *call) warn(format string, args ...any) { c.say("warning: "+format, args...) }

const progressInterval = 200 * time.Millisecond

// progress shows a passing line on a terminal, a few times a second. It may be called often.
func (c *call) progress(format string, args ...any) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.nextProgress.IsZero() && time.Now().After(c.nextProgress) {
		c.show(fmt.Sprintf(format, args...))
		c.nextProgress = time.Now().Add(progressInterval)
	}
}

// endProgress takes the passing line away.
func (c *call) endProgress() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.show("")
}

// show replaces the passing line. It overwrites with spaces, which every terminal knows.
func (c *call) show(line string) {
	if c.shown > 0 || line != "" {
		fmt.Fprintf(c.stderr, "\r%*s\r%s", c.shown, "", line)
		c.shown = utf8.RuneCountInString(line)
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && isConsole(file)
}

// counted is short for [option.Counted].
func counted[T int | int64](n T, noun string) string { return option.Counted(n, noun) }

// someOf lists the first few items by a format, and counts the rest.
func someOf[T any](format string, items []T) string { return firstOf(8, format, items) }

func firstOf[T any](most int, format string, items []T) string {
	var words []string
	for _, item := range items[:min(most, len(items))] {
		words = append(words, fmt.Sprintf(format, item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(items)-most)
	}
	return strings.Join(words, ", ")
}
