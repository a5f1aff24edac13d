// Package httpapi is an HTTP handler for tools and agents, which any Go program can
// mount. It serves only what it is given, and no route takes a command, a config,
// a path or a permission mode. GET /openapi.json describes the routes.
package httpapi

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// Options configures a [Handler]. It needs either Token or User.
type Options struct {
	// Prefix is the path that the routes are under, such as "/api".
	Prefix string
	// Token is the bearer token of the one user, whose name is empty.
	Token string
	// User returns the current user. An error refuses the request, and is not shown.
	User func(r *http.Request) (string, error)
	// AllowTool says which tools a user has, also inside composites and in agents'
	// runs. If it is nil, every user has all.
	AllowTool func(ctx context.Context, user string, tool tools.Tool) bool
	// Hosts are the names, besides loopback's, by which callers reach the handler.
	Hosts []string
	// Origins are those of other sites' pages that may call, such as "http://localhost:5173".
	Origins []string

	// Tools are served under /tools. A call there asks nobody.
	Tools *tools.Catalog
	// Agents are opened on Registry.
	Agents   map[string]Agent
	Registry *runtimes.Registry
	// RemoteApprovals lets callers decide what their runs ask, and so gives them all
	// that the agent can do. Without it, every request is denied.
	RemoteApprovals bool
	// OnSession, if set, is called with each session that a caller starts, before its
	// first run. An error refuses the request.
	OnSession func(ctx context.Context, agent string, session *runtimes.Session) error
	// Follow, if set, reads each run in the handler's place, and returns the events for its caller.
	Follow func(Started) iter.Seq[runtimes.Event]

	// MaxBody is a request's size in bytes: 32 MiB by default.
	MaxBody int64
	// RequestsPerMinute is for each user: 600 by default.
	RequestsPerMinute int
	// MaxRuns is how many runs go on at once: 4 by default.
	MaxRuns int

	// Logger gets the failures whose cause a caller is not shown. It gets no header and no body.
	Logger *slog.Logger
}

// A Handler is safe for concurrent use.
type Handler struct {
	options  Options
	routes   map[string]route
	rates    rates
	sessions sessions
}

// A route's function answers, or returns why not.
type route struct {
	method string
	serve  func(w http.ResponseWriter, r *http.Request, user string) error
}

// New fails for an agent that can't be opened, or that would run a caller's text as
// a command or act without asking.
func New(ctx context.Context, options Options) (*Handler, error) {
	if (options.Token == "") == (options.User == nil) {
		return nil, errors.New("the HTTP API needs either a token or a function for the current user")
	}
	options.Prefix = strings.TrimSuffix("/"+strings.Trim(options.Prefix, "/"), "/")
	options.MaxBody = cmp.Or(options.MaxBody, 32<<20)
	options.MaxRuns = cmp.Or(options.MaxRuns, 4)
	options.RequestsPerMinute = cmp.Or(options.RequestsPerMinute, 600)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).With("package", "httpapi")
	if options.Tools == nil {
		options.Tools, _ = tools.New(tools.Options{})
	}
	options.Agents = maps.Clone(options.Agents)
	for _, name := range slices.Sorted(maps.Keys(options.Agents)) {
		agent, err := options.Agents[name].vetted(ctx, options.Registry)
		if err != nil {
			return nil, fmt.Errorf("can't serve the agent %s: %w", name, err)
		}
		options.Agents[name] = agent
	}
	h := &Handler{
		options:  options,
		rates:    rates{perMinute: options.RequestsPerMinute, byUser: map[string]*rate.Limiter{}},
		sessions: sessions{maxRuns: options.MaxRuns, byID: map[string]*session{}},
	}
	h.routes = map[string]route{
		"/openapi.json":     {http.MethodGet, h.describe},
		"/tools":            {http.MethodGet, h.listTools},
		toolRoute:           {http.MethodPost, h.callTool},
		"/agent/turn":       {http.MethodPost, h.turn},
		"/agent/cancel":     {http.MethodPost, h.cancel},
		"/agent/permission": {http.MethodPost, h.permission},
		"/agent/send":       {http.MethodPost, h.send},
	}
	return h, nil
}

// Close ends every run, and returns when their processes are gone.
func (h *Handler) Close() { h.sessions.close() }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := h.serve(w, r); err != nil {
		h.refuse(w, r, err)
	}
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request) error {
	if preflight, err := h.checkSite(w, r); preflight || err != nil {
		return err
	}
	user, err := h.admit(w, r)
	if err != nil {
		return err
	}
	path, under := strings.CutPrefix(r.URL.Path, h.options.Prefix)
	if strings.HasPrefix(path, toolRoute) {
		path = toolRoute
	}
	route, known := h.routes[path]
	switch {
	case !under || !known:
		return notFound("route")
	case r.Method != route.method:
		w.Header().Set("Allow", route.method)
		message := "This route takes " + route.method + "."
		return refuse(http.StatusMethodNotAllowed, tools.CodeInvalidArguments, message)
	}
	return route.serve(w, r, user)
}

//go:embed openapi.json
var document []byte

func (h *Handler) describe(w http.ResponseWriter, _ *http.Request, _ string) error {
	var described map[string]any
	if err := json.Unmarshal(document, &described); err != nil {
		return err
	}
	described["servers"] = []map[string]string{{"url": cmp.Or(h.options.Prefix, "/")}}
	return answer(w, http.StatusOK, described)
}
