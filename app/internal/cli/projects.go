package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) projects() *cobra.Command {
	return group("projects", "Save folders with their trust and variables",
		c.projectsAdd(), c.projectsEdit(), c.projectsList(), c.projectsShow(), c.projectsRemove())
}

func (c *cli) projectsAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "add NAME [FOLDER|FILE]",
		Short:   "Save and trust a folder, by default this one, or import a project's file",
		Example: "  paddock projects add shop ~/src/shop --env NODE_ENV=test",
		Args:    takes(1, 2),
	}
	load := func(ctx context.Context, s *service.Services, args []string) (saved.Project, error) {
		path := "."
		if len(args) == 2 {
			path = args[1]
		}
		if isFile(path) {
			return s.Projects.Load(ctx, path)
		}
		return saved.Project{Dir: path, Trusted: true}, nil
	}
	return c.savingProject(cmd, saved.SaveOptions{}, load)
}

func (c *cli) projectsEdit() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit NAME", Short: "Change a project's variables, commands or trust",
		Example: "  paddock projects edit shop --unset NODE_ENV --trust=false",
		Args:    takes(1, 1),
	}
	load := func(ctx context.Context, s *service.Services, args []string) (saved.Project, error) {
		return s.Projects.Get(ctx, args[0])
	}
	return c.savingProject(cmd, saved.SaveOptions{Replace: true}, load)
}

func (c *cli) projectsList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the projects",
		Example: "  paddock projects list",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.Project, error) {
		return s.Projects.List(ctx)
	}, c.showProjects)
}

func (c *cli) showProjects(projects []saved.Project) {
	var rows [][]string
	for _, p := range projects {
		variables := strings.Join(append(slices.Sorted(maps.Keys(p.Env)), p.Keys...), ", ")
		rows = append(rows, []string{p.Name, yesOrBlank(p.Trusted), printable(p.Dir), printable(variables)})
	}
	c.tableOr("No projects.", []string{"name", "trusted", "folder", "variables"}, rows)
}

func (c *cli) projectsShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Print a project, as a file",
		Example: "  paddock projects show shop",
	}
	return exporter(c, cmd, func(ctx context.Context, s *service.Services, args []string) (saved.Project, error) {
		return s.Projects.Get(ctx, args[0])
	})
}

func (c *cli) projectsRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Remove a project and its trust; the folder stays",
		Example: "  paddock projects rm shop",
	}
	return c.removing(saved.KindProject, cmd, func(ctx context.Context, s *service.Services, args []string) error {
		return s.Projects.Remove(ctx, args[0])
	})
}

// savingProject makes a command that saves what base returns, changed by the flags.
func (c *cli) savingProject(cmd *cobra.Command, opts saved.SaveOptions, base loader[saved.Project]) *cobra.Command {
	variables := cmd.Flags().StringArray("env", nil, "set a variable for every run in it, as `NAME=value`")
	keys := cmd.Flags().StringArray("key", nil, "give those runs the secret of this `name`")
	unset := cmd.Flags().StringArray("unset", nil, "remove the variable or key of this `name`")
	account := cmd.Flags().String("account", "", "start its sessions on the account of this `name`; \"\" for none")
	trust := cmd.Flags().Bool("trust", false, "give trust, or with =false take it back")
	setup := cmd.Flags().String("setup", "", "run this shell `command` in each new worktree, once it is trusted")
	check := cmd.Flags().String("check", "", "judge each entry of a comparison with this shell `command`")
	saveFlags(cmd, &opts)
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		project, err := base(ctx, s, args)
		if err != nil {
			return err
		}
		if err := addVariables(&project.Env, *variables); err != nil {
			return problem.Invalid(err)
		}
		if cmd.Flags().Changed("setup") {
			project.Setup = *setup
		}
		if cmd.Flags().Changed("check") {
			project.Check = *check
		}
		if cmd.Flags().Changed("account") {
			project.Account = *account
		}
		if cmd.Flags().Changed("trust") {
			project.Trusted = *trust
		} else {
			// Only adding a folder decides about trust: an edit or a file does not.
			opts.KeepTrust = cmd.Name() == "edit" || len(args) == 2 && isFile(args[1])
		}
		maps.DeleteFunc(project.Env, func(name string, _ *string) bool { return slices.Contains(*unset, name) })
		project.Keys = append(project.Keys, *keys...)
		project.Keys = slices.DeleteFunc(project.Keys, func(name string) bool { return slices.Contains(*unset, name) })
		project.Name = args[0]
		save := func(opts saved.SaveOptions) error { return s.Projects.Save(ctx, project, opts) }
		return saveOffering(ctx, c.findPerson(), opts, save)
	})
	return cmd
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
