package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

const manPageStart = `.TH PADDOCK 1 "" "Paddock %s"
.nh
.ad l
.SH NAME
paddock \- %s
.SH DESCRIPTION
`

const manPageEnd = `.SH EXIT STATUS
0 when done, 1 on a failure, 2 for wrong usage or invalid input, and 130 when cancelled.
.SH FILES
Data is in $PADDOCK_HOME, else in $XDG_DATA_HOME/paddock or \(ti/.local/share/paddock.
Keys are in the system's keyring.
`

// manPage is for the packages. It is made from the help, so the two agree.
func manPage() *cobra.Command {
	return &cobra.Command{
		Use: "man-page", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			root := cmd.Root()
			var page strings.Builder
			fmt.Fprintf(&page, manPageStart, roff(root.Version), roff(root.Short))
			describe(&page, root)
			page.WriteString(".SH COMMANDS\n")
			describeAll(&page, root)
			_, err := fmt.Fprint(cmd.OutOrStdout(), page.String(), manPageEnd)
			return err
		},
	}
}

func describeAll(page *strings.Builder, parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		fmt.Fprintf(page, ".SS %s\n", roff(cmd.UseLine()))
		describe(page, cmd)
		if cmd.Name() != "completion" { // Its commands only tell how to install what a package has installed.
			describeAll(page, cmd)
		}
	}
}

func describe(page *strings.Builder, cmd *cobra.Command) {
	if cmd.Long != "" {
		fmt.Fprintln(page, roff(strings.TrimSpace(cmd.Long)))
	} else {
		fmt.Fprintln(page, roff(cmd.Short)+".")
	}
	for line := range strings.Lines(cmd.LocalFlags().FlagUsages()) {
		flag, usage, _ := strings.Cut(strings.TrimSpace(line), "   ")
		fmt.Fprintf(page, ".TP\n\\fB%s\\fR\n%s\n", roff(flag), roff(strings.TrimSpace(usage)))
	}
	if cmd.Example != "" && (!cmd.HasSubCommands() || !cmd.HasParent()) {
		fmt.Fprintf(page, ".PP\n.EX\n%s\n.EE\n", roff(cmd.Example))
	}
}

var roffEscapes = strings.NewReplacer(
	`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`,
	"~", `\(ti`, "…", "...", "\n", "\n\\&",
)

// roff keeps text from being read as requests, or turned into typography.
func roff(text string) string { return `\&` + roffEscapes.Replace(text) }
