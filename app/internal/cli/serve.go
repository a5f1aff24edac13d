package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/outbound"
	"github.com/paddock-app/paddock/runtimes/httpapi"
)

func (c *cli) serve() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the agents and APIs that you name over HTTP", Args: takes(0, 0),
		Long: `Serve the agents and APIs that you name over HTTP, until you stop it.

The first line of output is the URL. Every request needs the bearer token in
PADDOCK_TOKEN; without that, one is made and shown once.`,
		Example: "  paddock serve --agent reviewer --api github",
	}
	var served runs.Served
	var options httpapi.Options
	set := cmd.Flags()
	set.SortFlags = false
	listen := set.String("listen", "127.0.0.1:0", "listen on this `address`")
	set.StringVar(&options.Prefix, "prefix", "/api", "put the routes under this `path`")
	set.StringSliceVar(&served.Agents, "agent", nil, "serve the agent of this `name`")
	set.StringSliceVar(&served.APIs, "api", nil, "serve the tools of the saved API of this `name`")
	set.StringVar(&served.Dir, "cwd", "", "let the agents work in this `folder`")
	set.BoolVar(&options.RemoteApprovals, "remote-approvals", false,
		"let callers allow what an agent asks, and so do all that it can")
	set.StringSliceVar(&options.Hosts, "host", nil, "also answer to this host `name`")
	set.StringSliceVar(&options.Origins, "origin", nil, "let pages of this `origin` call")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"agent": completeAgents, "api": completeAPIs})

	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, _ []string) error {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *listen)
		if err != nil {
			return fmt.Errorf("can't listen on %s: %w", *listen, outbound.Cause(err))
		}
		defer func() { _ = listener.Close() }()
		address := netip.MustParseAddrPort(listener.Addr().String()).Addr()
		given := strings.TrimSpace(os.Getenv("PADDOCK_TOKEN"))
		options.Token = given
		if given == "" {
			options.Token = rand.Text()
		}
		options.Hosts = append(options.Hosts, address.String())
		options.Logger = c.logger(s)
		handler, err := s.Launcher.Handler(ctx, served, options)
		if err != nil {
			return c.withFix(err)
		}
		defer handler.Close()

		c.out.line(strings.TrimSuffix("http://"+listener.Addr().String()+"/"+strings.Trim(options.Prefix, "/"), "/"))
		if given == "" {
			c.err.line("Token, shown only now: " + options.Token)
		}
		if !address.IsLoopback() {
			c.err.line(c.err.paint(yellow, "Other machines can reach this, and there is no TLS to protect the token."))
		}
		return serveUntilDone(ctx, listener, handler, options.Logger)
	})
	return cmd
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// logger is for commands that serve.
func (c *cli) logger(s *service.Services) *slog.Logger { return logfile.Redacting(c.err, s.Redact) }
