package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// mainCommands get a line of their own in the first page of help, in this order. The others
// are only named there, so that it fits a terminal.
var mainCommands = []string{
	"chat", "run", "ps", "attach",
	"diff", "undo", "worktrees", "compare",
	"history", "blame", "usage",
	"doctor", "install", "login",
}

// runFlagGroups sort the flags of the commands that start runs. Flags that are not named come first.
var runFlagGroups = []struct{ heading, names string }{
	{heading: "Session", names: "resume continue fork from digest name"},
	{heading: "Where it runs", names: "cwd project machine worktree with-changes add-dir trust"},
	{heading: "Agent and model", names: "account model force-model effort agent profile system-prompt"},
	{heading: "Permissions", names: "permission-mode on-permission allow-tool only-tool"},
	{heading: "Tools", names: "mcp-config api history"},
	{heading: "Limits", names: "timeout budget max-turns on-limit"},
	{heading: "Configuration", names: "env key config task"},
}

// shortenHelp replaces cobra's layout where that would be a long list.
func shortenHelp(root *cobra.Command) {
	cobraUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		var usage strings.Builder
		switch {
		case cmd == root:
			writeFirstPage(&usage, root)
		case cmd.Flags().Lookup("on-permission") != nil:
			writeRunUsage(&usage, cmd)
		default:
			return cobraUsage(cmd)
		}
		_, err := io.WriteString(cmd.OutOrStderr(), usage.String())
		return err
	})
}

func writeFirstPage(w *strings.Builder, root *cobra.Command) {
	fmt.Fprintf(w, "Examples:\n%s\n", root.Example)
	for _, group := range root.Groups() {
		described := make([]string, len(mainCommands))
		var named []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID != group.ID {
				continue
			}
			if i := slices.Index(mainCommands, cmd.Name()); i >= 0 {
				described[i] = fmt.Sprintf("  %-10s %s\n", cmd.Name(), cmd.Short)
			} else {
				named = append(named, cmd.Name())
			}
		}
		lines := strings.Join(described, "")
		fmt.Fprintf(w, "\n%s\n%s", group.Title, lines)
		const namesInALine = 7
		lead := "  "
		if lines != "" {
			lead = "  Also: "
		}
		for names := range slices.Chunk(named, namesInALine) {
			fmt.Fprintln(w, lead+strings.Join(names, ", "))
			lead = strings.Repeat(" ", len(lead))
		}
	}
	fmt.Fprint(w, "\nFlags:\n", root.LocalFlags().FlagUsages())
	fmt.Fprintln(w, `Use "paddock [command] --help" to learn about any command.`)
}

func writeRunUsage(w *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(w, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
	headings := []string{"Flags"}
	headingOf := map[string]string{}
	for _, group := range runFlagGroups {
		headings = append(headings, group.heading)
		for name := range strings.FieldsSeq(group.names) {
			headingOf[name] = group.heading
		}
	}
	for _, heading := range headings {
		set := pflag.NewFlagSet(heading, pflag.ContinueOnError)
		set.SortFlags = false
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if cmp.Or(headingOf[flag.Name], "Flags") == heading {
				set.AddFlag(flag)
			}
		})
		if set.HasAvailableFlags() {
			fmt.Fprintf(w, "\n%s:\n%s", heading, set.FlagUsages())
		}
	}
}
