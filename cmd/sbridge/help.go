package main

import (
	"flag"
	"fmt"
	"strings"
)

// overview returns the help of the whole program.
func overview() string {
	var list, examples lines
	for _, cmd := range commands {
		list.add(cmd.name, "%s", cmd.summary)
		if len(cmd.examples) > 0 {
			examples.add("", "%s", cmd.line(cmd.examples[0]))
		}
	}
	return `sbridge learns a Schrödinger bridge from samples. From one table it learns to generate,
score and complete rows like them. From two it learns to carry rows of one to the other.

Commands:
` + list.format("  ") + "\nExamples:\n" + examples.format("") + `
Tables are CSV or .npy, and - is standard input. Flags may come before or after files.
Run 'sbridge help COMMAND' for the flags of a command.
`
}

// line returns the command line with the given arguments.
func (cmd *command) line(arguments string) string {
	return strings.TrimSpace("sbridge " + cmd.name + " " + arguments)
}

// help returns the help of a command that has declared its flags.
func (o *options) help(cmd *command) string {
	text := fmt.Sprintf("Usage: %s\n\n%s%s.\n", cmd.line(cmd.usage), strings.ToUpper(cmd.summary[:1]), cmd.summary[1:])
	if cmd.about != "" {
		text += "\n" + strings.TrimSpace(cmd.about) + "\n"
	}
	var flags, examples lines
	for _, name := range o.declared {
		value, usage := flag.UnquoteUsage(o.flags.Lookup(name))
		flags.add("-"+name+" "+value, "%s", usage)
	}
	for _, example := range cmd.examples {
		examples.add("", "%s", cmd.line(example))
	}
	text += "\nFlags:\n" + flags.format("  ")
	if len(examples) > 0 {
		text += "\nExamples:\n" + examples.format("")
	}
	return text
}
