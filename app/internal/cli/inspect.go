package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

var subjects = []string{"installs", "models", "auth", "mcp", "skills", "plugins", "commands"}

// A sheet is one subject of an inspection, as JSON and as a table.
type sheet struct {
	value   any
	header  []string
	rows    [][]string
	unknown bool
}

func (c *cli) inspect() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "inspect ID " + strings.Join(subjects, "|"),
		Short:             "List an agent's installs, models, login, MCP servers, skills, plugins or commands",
		Example:           "  paddock inspect codex models\n  paddock inspect claude mcp --cwd ~/src/app --json",
		Args:              takes(2, 2),
		ValidArgsFunction: completeInspect,
	}
	var exam health.Exam
	cmd.Flags().StringVar(&exam.Dir, "cwd", ".", "list what this project's `folder` adds, too")
	cmd.Flags().BoolVar(&exam.Fresh, "fresh", false, "probe again, even if nothing has changed")
	cmd.Flags().StringVar(&exam.Account, "account", "", "inspect the account of this `name`")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"account": completeAccounts})
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if err := suggest.Check("subject", args[1], subjects); err != nil {
			return problem.Invalid(err)
		}
		sheet, err := inspectSubject(ctx, s, exam, args[0], args[1])
		if err != nil {
			return err
		}
		switch {
		case *asJSON:
			return c.out.json(sheet.value)
		case sheet.unknown:
			c.err.line(fmt.Sprintf("That is unknown. See \"paddock doctor %s\".", args[0]))
		case len(sheet.rows) == 0:
			c.err.line("None.")
		default:
			c.out.table(sheet.header, sheet.rows)
		}
		return nil
	})
	return cmd
}

func inspectSubject(ctx context.Context, s *service.Services, exam health.Exam, id, subject string) (sheet, error) {
	if subject == "commands" {
		return commandsSheet(ctx, s, exam, id)
	}
	reports, err := s.Doctor.Examine(ctx, exam, id)
	if err != nil {
		return sheet{}, err
	}
	return sheetOf(reports[0].Inspection, subject), nil
}

func sheetOf(i *doctor.Inspection, subject string) sheet {
	if i == nil {
		i = &doctor.Inspection{Installs: []doctor.Install{}}
	}
	switch subject {
	case "installs":
		installs := doctor.Known(i.Installs...)
		s := tabulate(installs, "used version manager path problem", func(i doctor.Install) []string {
			return []string{yesOrBlank(i.Selected), i.Version, i.Manager, i.Path, i.Problem}
		})
		s.value = i.Installs
		return s
	case "models":
		return tabulate(i.Models, "id name efforts", func(m doctor.Model) []string {
			return []string{m.ID, m.Name, strings.Join(m.Efforts, ", ")}
		})
	case "auth":
		return tabulate(i.Auth, "method payer source", func(l doctor.Login) []string {
			return []string{l.Method, string(l.Payer), l.Source}
		})
	case "mcp":
		return tabulate(i.MCP, "name transport scope", func(s doctor.Server) []string {
			return []string{s.Name, s.Transport, string(s.Scope)}
		})
	case "skills":
		return tabulate(i.Skills, "name scope description", func(s doctor.Skill) []string {
			return []string{s.Name, string(s.Scope), s.Description}
		})
	default:
		return tabulate(i.Plugins, "id marketplace version enabled scope", func(p doctor.Plugin) []string {
			return []string{p.ID, p.Marketplace, p.Version, yesOrBlank(p.Enabled), string(p.Scope)}
		})
	}
}

func tabulate[T any](listing doctor.Listing[T], header string, cells func(T) []string) sheet {
	if listing.Status != doctor.OK {
		listing = doctor.Listing[T]{Status: doctor.Unknown, Items: []T{}}
	}
	s := sheet{value: listing, header: strings.Fields(header), unknown: listing.Status != doctor.OK}
	for _, item := range listing.Items {
		row := cells(item)
		for i := range row {
			row[i] = printable(row[i])
		}
		s.rows = append(s.rows, row)
	}
	return s
}

func completeInspect(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completeRuntimes(cmd, args, typed)
	}
	return subjects, cobra.ShellCompDirectiveNoFileComp
}
