//go:build linux

package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the command's reference")

const checkout = "../../.."

func TestTheReferenceIsCurrent(t *testing.T) {
	path := filepath.Join(checkout, "docs", "reference.md")
	want := referenceOf(new(cli).root())
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, _ := os.ReadFile(path)
	require.Equal(t, want, string(got), `run "make reference"`)
}

const referenceStart = `# Command reference

<!-- Don't edit this page. "make reference" writes it from the command's help. -->

` + "This page lists every command and flag. `paddock COMMAND --help` also has examples, and " +
	"`paddock completion --help` explains how to set up completion in your shell.\n\n"

// A reference describes each flag once, under the first command that has it.
type reference struct {
	page strings.Builder
	// describedIn has that command for each row of a table of flags.
	describedIn map[string]*cobra.Command
}

func referenceOf(root *cobra.Command) string {
	sorting := cobra.EnableCommandSorting
	cobra.EnableCommandSorting = false // The order in the code goes from common to rare.
	defer func() { cobra.EnableCommandSorting = sorting }()

	r := reference{describedIn: map[string]*cobra.Command{}}
	r.page.WriteString(referenceStart)
	var commands []*cobra.Command
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				links = append(links, linkTo(cmd))
				commands = append(commands, cmd)
			}
		}
		fmt.Fprintf(&r.page, "- **%s** %s\n", group.Title, strings.Join(links, ", "))
	}
	for _, cmd := range commands {
		r.describe(cmd)
	}
	return r.page.String()
}

func nameOf(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "paddock ") }

func linkTo(cmd *cobra.Command) string {
	return fmt.Sprintf("[`%s`](#%s)", nameOf(cmd), strings.ReplaceAll(nameOf(cmd), " ", "-"))
}

var markdownEscapes = strings.NewReplacer("<", `\<`, "*", `\*`, "|", `\|`, "~", `\~`, "$", `\$`)

func (r *reference) describe(cmd *cobra.Command) {
	level := "###"
	if !cmd.Parent().HasParent() {
		level = "##"
	}
	fmt.Fprintf(&r.page, "\n%s %s\n\n", level, nameOf(cmd))
	if !cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&r.page, "`%s`\n\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
	}
	text := strings.TrimSpace(cmd.Long)
	if text == "" {
		text = cmd.Short + "."
	}
	fmt.Fprintln(&r.page, markdownEscapes.Replace(text))
	r.describeFlags(cmd)
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			r.describe(child)
		}
	}
}

func (r *reference) describeFlags(cmd *cobra.Command) {
	var rows []string
	var others []*cobra.Command
	shared := map[*cobra.Command][]string{}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		row := rowOf(f)
		other := r.describedIn[row]
		if other == nil {
			r.describedIn[row] = cmd
		}
		if other == nil || f.Name == "json" || f.Name == "yes" { // Those are shorter than a link.
			rows = append(rows, row)
			return
		}
		if shared[other] == nil {
			others = append(others, other)
		}
		shared[other] = append(shared[other], "`--"+f.Name+"`")
	})
	if len(rows) > 0 {
		fmt.Fprintf(&r.page, "\n%s\n", strings.Join(rows, "\n"))
	}
	for _, other := range others {
		fmt.Fprintf(&r.page, "\nAs in %s: %s\n", linkTo(other), strings.Join(shared[other], ", "))
	}
}

func rowOf(f *pflag.Flag) string {
	one := pflag.NewFlagSet("", pflag.ContinueOnError)
	one.AddFlag(f)
	name, usage, _ := strings.Cut(strings.TrimSpace(one.FlagUsages()), "   ")
	return fmt.Sprintf("- `%s`: %s", name, markdownEscapes.Replace(strings.TrimSpace(usage)))
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	typedLine    = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)`)
)

// The end-to-end tests run the manual's other blocks of commands. These need a terminal, or a
// session that is in the middle of something.
func TestTheManualsCommandsParse(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	require.NoError(t, err)
	for _, page := range append(pages, filepath.Join(checkout, "README.md")) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, block := range consoleBlock.FindAllString(string(text), -1) {
			for _, typed := range typedLine.FindAllStringSubmatch(block, -1) {
				for _, args := range callsOfPaddock(t, typed[1]) {
					cmd, rest, err := new(cli).root().Find(args)
					require.NoError(t, err, typed[1])
					require.NoError(t, cmd.ParseFlags(rest), typed[1])
					assert.NoError(t, cmd.ValidateArgs(cmd.Flags().Args()), typed[1])
				}
			}
		}
	}
}
