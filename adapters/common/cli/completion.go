package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCmd) Help() string {
	return "Load it from your shell's start-up file: with eval \"$(PROGRAM completion bash)\" in bash or zsh, or with PROGRAM completion fish | source."
}

// In both scripts, the words typed so far that name a command select a case,
// which lists what may come next. Anything else completes as a file name.
const (
	bashScript = `_%[1]s() {
	local at=%[1]s word next
	for word in "${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}"; do
		case "$at $word" in %[2]s) at="$at $word" ;; esac
	done
	case $at in
%[3]s	esac
	[[ ${COMP_WORDS[COMP_CWORD]} == -* ]] || next=${next%%%%--*}
	COMPREPLY=($(compgen -W "$next" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _%[1]s %[1]s
`
	zshPreamble = "autoload -U +X bashcompinit && bashcompinit\n"
	fishScript  = `function __%[1]s_next
	set -l at %[1]s
	for word in (commandline -opc)[2..-1]
		contains -- "$at $word" %[2]s; and set at "$at $word"
	end
	switch $at
%[3]s	end
end
complete -c %[1]s -a '(__%[1]s_next)'
`
)

func (c completionCmd) Run(parsed *kong.Context) error {
	script := bashScript
	separator := "|"
	caseLine := "\t%q) next=%q ;;\n"
	switch c.Shell {
	case "zsh":
		script = zshPreamble + script
	case "fish":
		script = fishScript
		separator = " "
		caseLine = "\tcase %q\n\t\tstring split -- ' ' %q\n"
	}
	var paths []string
	var cases strings.Builder
	var visit func(path string, node *kong.Node)
	visit = func(path string, node *kong.Node) {
		paths = append(paths, fmt.Sprintf("%q", path))
		fmt.Fprintf(&cases, caseLine, path, strings.Join(listCompletions(node), " "))
		for _, child := range node.Children {
			visit(path+" "+child.Name, child)
		}
	}
	visit(parsed.Model.Name, parsed.Model.Node)
	_, err := fmt.Fprintf(parsed.Stdout, script, parsed.Model.Name, strings.Join(paths, separator), cases.String())
	return err
}

// listCompletions returns node's subcommands, enumerated argument values and
// flags, in that order.
func listCompletions(node *kong.Node) (words []string) {
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	for _, argument := range node.Positional {
		if argument.Enum != "" {
			words = append(words, argument.EnumSlice()...)
		}
	}
	for _, flags := range node.AllFlags(true) {
		for _, flag := range flags {
			words = append(words, "--"+flag.Name)
		}
	}
	return words
}
