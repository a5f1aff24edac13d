package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
)

// What is said of a command line that is wrong.

// flagErrors are cobra's errors about which flags were given, each with plainer words.
var flagErrors = []struct {
	pattern func() *regexp.Regexp
	plain   string
}{
	{lazyregexp.New(`^if any flags in the group .* \[(\S+) (\S+).*\] were all set$`), "give either --$1 or --$2"},
	{lazyregexp.New(`^if any flags in the group \[(\S+) (\S+)\] are set they must .*`), "give both --$1 and --$2"},
	{lazyregexp.New(`^at least one of the flags in the group \[(\S+) (\S+)\] is required$`), "give --$1 or --$2"},
	{lazyregexp.New(`^required flag\(s\) "([^"]+)".* not set$`), "--$1 is required"},
}

// plainMisuse rewords the errors of cobra and pflag that speak of their insides.
func plainMisuse(cmd *cobra.Command, err error) error {
	// The flag may be right, for the command that was meant.
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && cmd.HasSubCommands() {
		return cmp.Or(noSubcommand(cmd, cmd.Flags().Args()), err)
	}
	for _, known := range flagErrors {
		if pattern := known.pattern(); pattern.MatchString(err.Error()) {
			return errors.New(pattern.ReplaceAllString(err.Error(), known.plain))
		}
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	if invalid.GetFlag().Value.Type() == "func" { // Its own check says what is wrong.
		return invalid.Unwrap()
	}
	wanted := map[string]string{"bool": "true or false", "float64": "a number"}[invalid.GetFlag().Value.Type()]
	if _, isList := errors.AsType[*csv.ParseError](err); isList {
		wanted = "names with commas between them"
	} else if errors.Is(err, strconv.ErrRange) {
		wanted = "a smaller number"
	}
	wanted = cmp.Or(wanted, "a whole number from 0 up")
	return fmt.Errorf("--%s takes %s, not %q", invalid.GetFlag().Name, wanted, invalid.GetValue())
}

func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	for _, group := range cmd.Commands() {
		if sub, _, _ := group.Find(args[:1]); group.Name() == "history" && sub != group {
			return fmt.Errorf("unknown command %q: did you mean %q?", args[0], "history "+sub.Name())
		}
	}
	if runtime, err := builtin.Registry(runtimes.Host{}).Lookup(args[0]); err == nil && !cmd.HasParent() {
		return fmt.Errorf("unknown command %q: did you mean %q?", args[0], "run "+runtime.Describe().ID)
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q: did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// takes checks the number of arguments, and shows the usage if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > most {
			return fmt.Errorf("too many arguments (put text with spaces in quotes); usage: %s", cmd.UseLine())
		}
		if len(args) < least {
			return fmt.Errorf("an argument is missing; usage: %s", cmd.UseLine())
		}
		return nil
	}
}
