package runtimes

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"time"
)

// defaultTaskTimeoutMS applies to tasks alone; a session has no default.
const defaultTaskTimeoutMS = 60_000

// A Task is one piece of work, in the form in which people keep it in a file.
type Task struct {
	PromptXML string `json:"prompt_xml"`
	// ExecutionID is the caller's label, which is recorded with the run.
	ExecutionID      string `json:"execution_id,omitempty"`
	WorkingDirectory string `json:"working_directory,omitempty"`
	// TimeoutMS is 60,000 if it is 0.
	TimeoutMS int64   `json:"timeout_ms,omitempty"`
	BudgetUSD float64 `json:"budget_usd,omitempty"`
	// AllowedTools need no permission. AllowedFiles are extra folders, absolute
	// or relative to WorkingDirectory.
	AllowedTools   []string       `json:"allowed_tools,omitempty"`
	AllowedFiles   []string       `json:"allowed_files,omitempty"`
	RuntimeConfig  Config         `json:"runtime_config,omitempty"`
	Context        map[string]any `json:"context,omitempty"`
	ProjectEnvVars Env            `json:"project_env_vars,omitempty"`
}

// Options returns the options of the session that carries the task out.
func (t Task) Options() Options {
	const longest = math.MaxInt64 / int64(time.Millisecond)
	timeoutMS := max(-1, min(cmp.Or(t.TimeoutMS, defaultTaskTimeoutMS), longest))
	var extraDirs []string
	for _, dir := range t.AllowedFiles {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(t.WorkingDirectory, dir)
		}
		extraDirs = append(extraDirs, dir)
	}
	return Options{
		Label: t.ExecutionID, Dir: t.WorkingDirectory, ExtraDirs: extraDirs,
		Config: t.RuntimeConfig, Context: t.Context, ProjectEnv: t.ProjectEnvVars,
		AllowedTools: t.AllowedTools, BudgetUSD: t.BudgetUSD, Timeout: time.Duration(timeoutMS) * time.Millisecond,
	}
}

// Execute carries out a task as a session of one run. An error means that
// nothing started; a run that fails is a Result without Success.
func (r *Registry) Execute(ctx context.Context, id string, task Task) (Result, error) {
	session, err := r.Open(ctx, id, task.Options())
	if err != nil {
		return Result{}, err
	}
	defer session.Close()
	run, err := session.Run(ctx, Input{Text: task.PromptXML})
	if err != nil {
		return Result{}, err
	}
	return run.Wait(), nil
}
