package runtimes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/redact"
)

// A Session is a conversation with one runtime. Between runs it holds no
// process, unless [Options.KeepProcesses] is set; a [Warm] may hold one for it. It is
// safe for concurrent use.
type Session struct {
	runtime  *entry
	host     Host
	options  Options
	setup    Setup
	can      Capabilities
	tools    []Tool
	secrets  []string
	redactor *redact.Redactor
	// concealer is for what enters the sandbox, where text that only looks like a secret must pass.
	concealer *redact.Redactor

	mu       sync.Mutex
	closed   bool
	nativeID string
	last     *Run
	busy     bool
	kept     []*proc.Scope
}

// Open validates the options and returns a session. It starts nothing.
func (r *Registry) Open(ctx context.Context, id string, opts Options) (*Session, error) {
	runtime, err := r.entry(id)
	if err != nil {
		return nil, err
	}
	if err := r.CheckConfig(id, opts.Config); err != nil {
		return nil, err
	}
	setup, err := r.Setup(ctx, id, opts)
	if err != nil {
		return nil, err
	}
	can := runtime.Capabilities(ctx, setup)
	if opts.Tools != nil {
		can = can.WithTools()
	}
	if err := opts.Validate(runtime.Name, can); err != nil {
		return nil, invalid(err)
	}
	opts.ExtraDirs = slices.Clone(opts.ExtraDirs)
	for i, dir := range opts.ExtraDirs {
		if opts.ExtraDirs[i], err = resolveDir(dir); err != nil {
			return nil, invalid(err)
		}
	}
	toolSecrets, err := attach(ctx, &setup, opts)
	if err != nil {
		return nil, err
	}
	opts.ID = cmp.Or(opts.ID, uuid.NewString())
	can.Streaming = can.Streaming && opts.OutputTransform == ""
	secrets := slices.AppendSeq(secretsOf(r.host, setup, opts), maps.Values(toolSecrets))
	s := &Session{
		runtime: runtime, host: r.host, options: opts, setup: setup, can: can, nativeID: opts.NativeID,
		secrets: secrets, redactor: redact.New(secrets...), concealer: redact.Only(secrets...),
	}
	if known := r.host.KnownSecrets; known != nil {
		s.redactor = s.redactor.With(known.Mask)
		s.concealer = s.concealer.With(known.Mask)
	}
	if opts.Tools != nil {
		s.tools = opts.Tools.Tools(ctx)
	}
	if s.host.Journal == nil {
		s.host.Journal = &memoryJournal{}
	}
	return s, nil
}

// secretsOf lists every secret that a run could come across.
func secretsOf(host Host, setup Setup, opts Options) []string {
	secrets := append(redact.FromEnv(host.Environ()), redact.FromEnv(setup.Environ)...)
	secrets = slices.AppendSeq(secrets, maps.Values(setup.Secrets))
	for _, name := range opts.Keys {
		secrets = append(secrets, proc.Getenv(setup.Environ, name))
	}
	var config struct{ Headers map[string]string }
	_ = Config{"headers": opts.Config["headers"]}.Decode(&config)
	named := []map[string]string{config.Headers}
	for _, server := range opts.MCPServers {
		named = append(named, server.Env, server.Headers)
	}
	for _, values := range named {
		for name, value := range values {
			if redact.IsSecret(name, value) {
				secrets = append(secrets, value)
			}
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// ID returns Paddock's id for the session.
func (s *Session) ID() string { return s.options.ID }

// NativeID returns the agent's own id for the session, once that is known.
func (s *Session) NativeID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.nativeID
}

// Capabilities returns what the runtime can do in this session.
func (s *Session) Capabilities() Capabilities { return s.can }

// Redact takes the secrets that the session knows of out of a text.
func (s *Session) Redact(text string) string { return s.redactor.String(text) }

// Run starts the next turn. Read its events or wait for its result; a run whose
// events pile up unread pauses. Ending ctx cancels the run.
//
// An error means that nothing started. What goes wrong later is a [Failure].
func (s *Session) Run(ctx context.Context, input Input) (*Run, error) {
	input, err := input.checked(s.runtime.Name, s.can)
	if err != nil {
		return nil, invalid(err)
	}
	var learnErr error
	if known := s.host.KnownSecrets; known != nil {
		learnErr = known.Learn(ctx, s.secrets)
	}
	transforms, err := s.loadTransforms(ctx)
	if err != nil {
		return nil, err
	}
	prompt, err := s.prepare(ctx, transforms, input)
	if err != nil {
		return nil, err
	}
	noted := s.addNote(&prompt)
	request, err := s.request(prompt)
	if err != nil {
		return nil, invalid(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return nil, ErrClosed
	case s.busy:
		return nil, ErrBusy
	}

	runCtx, cancel := context.WithCancelCause(ctx)
	recorded := prompt.shown
	recorded.Text = s.redactor.String(recorded.Text)
	log, err := s.host.Journal.Begin(ctx, RunStart{
		SessionID: s.ID(), RuntimeID: s.runtime.ID, NativeID: s.options.NativeID, Account: s.options.Account.Name,
		Name: s.redactor.String(s.options.Name), Interactive: s.options.Interactive,
		Label: s.redactor.String(s.options.Label), Dir: s.setup.Dir,
		Model: request.Model, Effort: request.Effort, PermissionMode: request.PermissionMode,
		Input: recorded, Mentioned: s.Redact(prompt.mentioned), Cancel: func() { cancel(nil) },
	})
	if err != nil {
		cancel(nil)
		return nil, err
	}
	s.busy = true
	s.last = s.newRun(runCtx, cancel, log, request)
	s.last.prompt = prompt.given
	s.last.noted = noted
	s.last.transforms = transforms
	s.last.emitAll(prompt.notices)
	if learnErr != nil {
		s.last.emit(Notice{Code: "secrets_unchecked", Message: learnErr.Error()})
	}
	go s.last.execute()
	return s.last, nil
}

func (s *Session) request(prompt preparedInput) (_ Request, err error) {
	if _, err := resolveDir(s.setup.Dir); err != nil {
		return Request{}, err
	}
	o := &s.options
	request := Request{
		Setup: s.setup, Input: prompt.sent(), Command: prompt.command, Arguments: prompt.arguments,
		Mentioned: prompt.mentioned,
		SessionID: o.ID, NativeID: s.NativeID(), History: o.History, Context: o.Context,
		ExtraDirs: o.ExtraDirs, Trusted: o.Trusted,
		Model: cmp.Or(prompt.given.Model, o.Model), Effort: o.Effort, Agent: o.Agent, Profile: o.Profile,
		SystemPrompt: o.SystemPrompt, Schema: o.Schema, MCPServers: o.MCPServers,
		PermissionMode: o.PermissionMode, AllowedTools: o.AllowedTools, OnlyTools: o.OnlyTools, BudgetUSD: o.BudgetUSD,
		MaxTurns: o.MaxTurns,
	}
	if s.can.CallsTools {
		request.Tools = s.tools
	} else if o.Tools != nil { // The run fills in the port.
		request.MCPServers = request.withServer(MCPServer{Type: "http", URL: "http://" + loopback})
	}
	if validator, ok := s.runtime.Runtime.(Validator); ok {
		err = validator.Validate(request)
	}
	return request, err
}

// release frees the session for its next run.
func (s *Session) release(nativeID string, scope *proc.Scope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy = false
	s.nativeID = nativeID
	s.kept = slices.DeleteFunc(append(s.kept, scope), (*proc.Scope).Empty)
}

// KeepsProcesses reports whether processes of earlier runs are still there for
// Close to end.
func (s *Session) KeepsProcesses() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.kept, func(scope *proc.Scope) bool { return !scope.Empty() })
}

// forget lets go of a run that has ended, with all that it said.
func (s *Session) forget(run *Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == run {
		s.last = nil
	}
}

// Close stops a live run without another event, and returns when all of the
// session's processes are gone. It may be called more than once.
func (s *Session) Close() {
	s.mu.Lock()
	s.closed = true
	run := s.last
	s.mu.Unlock()
	if run != nil {
		run.queue.discard()
		run.Cancel()
		<-run.ended
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var closing sync.WaitGroup
	for _, scope := range s.kept {
		closing.Go(scope.Close)
	}
	closing.Wait()
	s.kept = nil
}
