package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/sandbox"
)

func (c *cli) transform() *cobra.Command {
	cmd := &cobra.Command{
		Use: "transform FILE|NAME", Short: "Run a transform in the sandbox", Args: takes(1, 1),
		Long: `Run a transform in the sandbox, where it can reach no file, variable or network.

It is JavaScript that defines run(state, config), or a WASI program. The state is
read as JSON from stdin, and what it returns is printed as JSON.`,
		Example: `  echo '{"prompt_xml": "Hello"}' | paddock transform shout.js
  paddock transform trim --config '{"keep": 3}' --timeout 1s < response.json`,
		ValidArgsFunction: orFiles(completeTransforms),
	}
	configFlag := cmd.Flags().String("config", "", "the second argument of run, as a `file` or as JSON")
	timeout := cmd.Flags().String("timeout", "5s", "stop after this `time`")
	memory := cmd.Flags().Uint16("memory", 256, "stop after this many `MiB` of memory, at most 2048")
	output := cmd.Flags().Uint16("max-output", 32, "stop after this many `MiB` of result and logs, at most 1024")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		var config json.RawMessage
		code, codeErr := s.Transforms.Find(ctx, args[0])
		limit, limitErr := timeparse.ParseDuration(*timeout)
		if err := errors.Join(codeErr, limitErr, readConfig(*configFlag, &config)); err != nil {
			return problem.Invalid(err)
		}
		limits := sandbox.Limits{Time: limit, Memory: int64(*memory) << 20, Output: int64(*output) << 20}
		state, err := readPiped(ctx, "the state", max(int(limits.Memory), 32<<20))
		if err != nil {
			return err
		}
		result, err := s.Transforms.Run(c.showCompiling(ctx), code, state, string(config), limits)
		if result.Logs != "" {
			c.err.line(printable(strings.TrimSuffix(result.Logs, "\n")))
		}
		if err != nil {
			return err
		}
		return c.out.rawJSON(result.Value)
	})
	return cmd
}

// showCompiling returns a context whose calls to the sandbox say why they take long.
func (c *cli) showCompiling(ctx context.Context) context.Context {
	return sandbox.OnCompile(ctx, func() {
		c.err.line(c.err.paint(faint, "Compiling for the sandbox. This is needed only once."))
	})
}

func (c *cli) transforms() *cobra.Command {
	return group("transforms", "Save transforms under a name",
		c.transformsAdd(), c.transformsShow(), c.transformsList(), c.transformsExamples(), c.transformsRemove())
}

func (c *cli) transformsList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the saved transforms",
		Example: "  paddock transforms list",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]saved.TransformInfo, error) {
		return s.Transforms.List(ctx)
	}, c.showTransforms)
}

func (c *cli) transformsExamples() *cobra.Command {
	cmd := &cobra.Command{
		Use: "examples", Short: "List the starting points for --example",
		Example: "  paddock transforms examples",
		Args:    takes(0, 0),
	}
	return listing(c, cmd, func(context.Context, *service.Services, []string) ([]saved.TransformInfo, error) {
		var infos []saved.TransformInfo
		for _, example := range saved.Examples() {
			infos = append(infos, example.TransformInfo)
		}
		return infos, nil
	}, c.showTransforms)
}

func (c *cli) showTransforms(transforms []saved.TransformInfo) {
	var rows [][]string
	for _, t := range transforms {
		rows = append(rows, []string{t.Name, t.Kind, formatCount(int64(t.Bytes)), printable(t.Description)})
	}
	c.tableOr("No saved transforms.", []string{"name", "kind", "bytes", "description"}, rows)
}

func (c *cli) transformsRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Remove a transform",
		Example:           "  paddock transforms rm trim",
		ValidArgsFunction: completeTransforms,
	}
	return c.removing(saved.KindTransform, cmd, func(ctx context.Context, s *service.Services, args []string) error {
		return s.Transforms.Remove(ctx, args[0])
	})
}

func (c *cli) transformsAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME [FILE]", Short: "Save a copy of a .js or .wasm file, or of an example", Args: takes(1, 2),
		Example: "  paddock transforms add trim trim.js\n  paddock transforms add mask --example mask-contacts",
	}
	example := cmd.Flags().String("example", "", "copy the example of this `name`")
	replace := cmd.Flags().Bool("replace", false, "replace one of the same name")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		code, err := codeToAdd(args[1:], *example)
		if err != nil {
			return problem.Invalid(err)
		}
		code.Name = args[0]
		return s.Transforms.Save(ctx, code, *replace)
	})
	return cmd
}

func codeToAdd(files []string, exampleName string) (sandbox.Code, error) {
	switch {
	case len(files) == 1 && exampleName == "":
		return sandbox.ReadCode(files[0])
	case len(files) == 0 && exampleName != "":
		example, err := saved.FindExample(exampleName)
		return sandbox.Code{Source: []byte(example.Source)}, err
	default:
		return sandbox.Code{}, errors.New("give either a FILE or --example")
	}
}

func (c *cli) transformsShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Print a transform, as a file to share",
		Example: "  paddock transforms show trim > trim.js",
		Args:    takes(1, 1), ValidArgsFunction: completeTransforms,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON, with the source of a script")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		code, err := s.Transforms.Transform(ctx, args[0])
		switch {
		case err != nil:
		case *asJSON:
			err = c.out.json(saved.ScriptOf(code))
		case !c.out.terminal:
			_, err = c.out.Write(code.Source)
		case code.IsWASM():
			size := formatCount(int64(len(code.Source)))
			c.out.line(fmt.Sprintf("A WebAssembly module of %s bytes. Redirect it to a file.", size))
		default:
			c.out.line(printable(string(code.Source)))
		}
		return err
	})
	return cmd
}
