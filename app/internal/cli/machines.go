package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) machines() *cobra.Command {
	return group("machines", "Run agents on other machines, over SSH or in WSL",
		c.machinesAdd(), c.machinesList(), c.machinesUpdate(), c.machinesRemove())
}

var completeMachines = completer(func(ctx context.Context, s *service.Services) ([]machines.Info, error) {
	return s.Machines.List(ctx)
}, func(machine machines.Info) (string, string) { return machine.Name, machine.Address.String() })

func (c *cli) machinesAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME", Short: "Add a machine, and put Paddock's command there",
		Long: `Add a Linux machine that ssh can reach, or a WSL distribution.

It shows where it would put Paddock's command in your home folder there, and asks first.`,
		Example: "  paddock machines add box --ssh me@box.example.com\n  paddock machines add ubuntu --wsl Ubuntu",
		Args:    takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	var address link.Address
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVar(&address.SSH, "ssh", "", "reach this `host`, as ssh takes it")
	set.StringVar(&address.SSHConfig, "ssh-config", "", "have ssh read this `file` in place of ~/.ssh/config")
	set.StringVar(&address.WSL, "wsl", "", "use this WSL `distribution`")
	yes := set.BoolP("yes", "y", false, "put the command there without asking")
	cmd.MarkFlagsMutuallyExclusive("ssh", "wsl")
	cmd.MarkFlagsMutuallyExclusive("ssh-config", "wsl")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"ssh": completeAddresses(func(a link.Address) string { return a.SSH }),
		"wsl": completeAddresses(func(a link.Address) string { return a.WSL }),
	})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !set.Changed("ssh") && !set.Changed("wsl") {
			return errors.New("give --ssh HOST or --wsl DISTRIBUTION")
		}
		return nil
	}
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		machine, err := s.Machines.Add(ctx, args[0], address, c.dialogue(args[0], *yes))
		if err != nil {
			return err
		}
		c.warn(machine.Info().Warning)
		c.say(fmt.Sprintf("Added %s. To check its agents: paddock doctor --machine %[1]s", machine.Name))
		return nil
	})
	return cmd
}

func completeAddresses(field func(link.Address) string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		for _, address := range link.Candidates(cmd.Context(), nil) {
			offers = append(offers, field(address))
		}
		isBlank := func(offer string) bool { return offer == "" }
		return slices.DeleteFunc(offers, isBlank), cobra.ShellCompDirectiveNoFileComp
	}
}

// dialogue asks on the terminal, if there is one. With agreed, it installs without asking.
func (c *cli) dialogue(name string, agreed bool) machines.Dialogue {
	dialogue := machines.Dialogue{Agree: func(ctx context.Context, plan link.Plan) error {
		c.say(fmt.Sprintf("This puts Paddock %s (%s) in %s on %s.",
			plan.Version, formatSize(plan.Bytes), plan.Folder, name))
		if agreed {
			return nil
		}
		return c.agree(ctx, "Go ahead?", "put it there")
	}}
	if c.err.terminal {
		dialogue.Prompter = link.Terminal
	}
	return dialogue
}

// A savedMachine is a row of "machines list".
type savedMachine struct {
	Name string `json:"name"`
	link.Address
	// Keys may go there.
	Keys []string `json:"keys"`
}

func (c *cli) machinesList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the machines, and the keys that may go to each", Args: takes(0, 0),
		Example: "  paddock machines list",
	}
	load := func(ctx context.Context, s *service.Services, _ []string) ([]savedMachine, error) {
		infos, err := s.Machines.List(ctx)
		listed := []savedMachine{}
		for _, info := range infos {
			keys, keysErr := s.Keys.LinkedToMachine(ctx, info.Name)
			err = errors.Join(err, keysErr)
			listed = append(listed, savedMachine{Name: info.Name, Address: info.Address, Keys: keys})
		}
		return listed, err
	}
	return listing(c, cmd, load, func(listed []savedMachine) {
		var rows [][]string
		for _, machine := range listed {
			kind := "ssh"
			if machine.WSL != "" {
				kind = "wsl"
			}
			address := printable(machine.String())
			rows = append(rows, []string{machine.Name, kind, address, strings.Join(machine.Keys, ", ")})
		}
		c.tableOr("No machines. To add one: paddock machines add NAME --ssh HOST",
			[]string{"name", "by", "address", "keys"}, rows)
	})
}

func (c *cli) machinesUpdate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update NAME", Short: "Put this version of Paddock on a machine", Args: takes(1, 1),
		Example: "  paddock machines update box", ValidArgsFunction: completeMachines,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		machine, err := s.Machines.Get(ctx, args[0])
		if err != nil {
			return err
		}
		if err := machine.Connect(ctx, c.dialogue(machine.Name, *yes)); err != nil {
			return err
		}
		c.warn(machine.Info().Warning)
		c.say(machine.Name + " has this version of Paddock.")
		return nil
	})
	return cmd
}

func (c *cli) machinesRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Forget a machine, and unlink its keys", Args: takes(1, 1),
		Long:    "Forget a machine, and unlink its keys. Its sessions stay in the history, and nothing changes there.",
		Example: "  paddock machines rm box", ValidArgsFunction: completeMachines,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		machine, err := s.Machines.Get(ctx, args[0])
		if err != nil {
			return err
		}
		keys, err := s.Keys.LinkedToMachine(ctx, machine.Name)
		if err != nil {
			return err
		}
		for i, key := range keys {
			keys[i] = "the key " + key
		}
		live := c.liveRunsOn(ctx, s, machine)
		if !c.mayRemove(ctx, "machine", machine.Name, append(keys, live...), *yes) {
			return exitCancelled
		}
		if err := s.Machines.Remove(ctx, machine.Name); err != nil {
			return err
		}
		forgetPace(ctx, s, machine.Name)
		if len(live) > 0 {
			c.say("Its runs go on. To answer or stop them from here, add the machine again.")
		}
		return nil
	})
	return cmd
}

// liveRunsOn warns if it can't tell, since a machine that is gone for good must be removable.
func (c *cli) liveRunsOn(ctx context.Context, s *service.Services, machine *machines.Machine) (live []string) {
	err := connectQuietly(ctx, s, machine)
	if err == nil {
		live, err = machine.DescribeLiveRuns(ctx)
	}
	if err != nil && ctx.Err() == nil {
		c.warn(machine.Name + " can't be asked for its live runs. If it has any, they go on.")
	}
	return live
}
