package compare

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Limits and defaults of a [Request].
const (
	MaxEntries          = 8
	MaxRetries          = 10
	DefaultRetries      = 1
	DefaultCheckTimeout = 10 * time.Minute

	storedPromptBytes = 2000
)

var errEntryCount = problem.Invalidf("a comparison takes from 1 to %d agents", MaxEntries)

// A Request asks for a comparison.
type Request struct {
	Targets []Target
	// Spec is that of every entry, but for its target.
	Spec  runs.Spec
	Input runtimes.UserInput
	// Replay takes the place of the input and the spec's folder.
	Replay *runs.PastRun
	// Check is a shell command. Nil stands for the project's, and "" for none.
	Check        *string
	CheckTimeout time.Duration
	Retries      int
}

// A Plan is a comparison that is ready to start. It is plain data, which can be sent to
// another process, and may hold secrets.
type Plan struct {
	Comparison Comparison
	// Specs has one for each entry. It is empty for an entry on another machine.
	Specs        []runs.Spec
	Input        runtimes.UserInput
	CheckTimeout time.Duration
	// Start has the files that every entry starts from.
	Start snapshots.ID

	// far has the entries on other machines, by their place. The process that prepared them starts them.
	far map[int]farPart
}

// Prepare checks a request, and records the files that every entry starts from. It starts
// nothing. A [*runs.TrustError], a [*FarTrustError] or a [*runtimes.ConsentError] is a question
// for the user.
func (c Comparisons) Prepare(ctx context.Context, r Request) (Plan, error) {
	var err error
	if r.Replay != nil {
		r.Input = r.Replay.Input
		r.Spec.Expand = r.Replay.Typed
		r.Spec.Options.Dir, err = c.FolderOf(ctx, *r.Replay)
		if err != nil {
			return Plan{}, err
		}
	}
	if err := r.validate(); err != nil {
		return Plan{}, err
	}
	plan := Plan{
		Input: r.Input, CheckTimeout: cmp.Or(r.CheckTimeout, DefaultCheckTimeout),
		Specs: make([]runs.Spec, len(r.Targets)), far: map[int]farPart{},
	}
	prepared := map[int]runs.Plan{}
	for i, target := range r.Targets {
		if target.isFar() {
			continue
		}
		plan.Specs[i], prepared[i], err = c.prepareTarget(ctx, r, target)
		if err != nil {
			return Plan{}, err
		}
	}
	dir, err := c.folderOf(ctx, r.Spec)
	if err != nil {
		return Plan{}, err
	}
	if len(prepared) > 0 {
		if err := c.launcher.Worktrees().Check(ctx, dir); err != nil {
			return Plan{}, fmt.Errorf("can't compare here: %w", err)
		}
	}
	plan.Comparison, err = c.describe(ctx, r, dir, plan.Specs)
	if err != nil {
		return Plan{}, err
	}
	r.Spec.Options.Label = cmp.Or(r.Spec.Options.Label, "comparison "+plan.Comparison.ID)
	for i, run := range prepared {
		plan.Specs[i].Options.Label = r.Spec.Options.Label
		permit(&plan.Specs[i], run, plan.Comparison.CheckCommand)
	}
	if len(prepared) > 0 {
		plan.Start, err = c.startOf(ctx, plan.Comparison, r.Replay)
		if err != nil {
			return Plan{}, err
		}
	}
	return plan, c.addFarEntries(ctx, r, &plan)
}

// folderOf returns the folder on this machine that a comparison belongs to.
func (c Comparisons) folderOf(ctx context.Context, spec runs.Spec) (string, error) {
	if spec.Project == "" {
		return workspace.Resolve(spec.Options.Dir), nil
	}
	project, err := c.projects.Get(ctx, spec.Project)
	return workspace.Resolve(project.Dir), err
}

// addFarEntries completes those of a plan's entries that run on other machines.
func (c Comparisons) addFarEntries(ctx context.Context, r Request, plan *Plan) (err error) {
	var files string
	if plan.Start != "" && slices.ContainsFunc(r.Targets, Target.isFar) {
		files, err = c.hashOfFiles(ctx, plan.Start)
		if err != nil {
			return err
		}
	}
	for i, target := range r.Targets {
		if !target.isFar() {
			continue
		}
		part, checked, err := c.prepareFar(ctx, r, target, plan.Comparison.Dir, plan.Comparison.CheckCommand)
		if err != nil {
			return err
		}
		plan.far[i] = part
		files = cmp.Or(files, checked.Files)
		entry := &plan.Comparison.Entries[i]
		entry.Machine, entry.OtherFiles = part.machine.Name, checked.Files != files
		entry.Runtime, entry.Model = checked.Entry.Runtime, checked.Entry.Model
		entry.SessionID = uuid.NewString() // It has this one only if it fails to start.
	}
	return nil
}

func (r Request) validate() error {
	switch limit := r.Spec.OnLimit; {
	case len(r.Targets) == 0 || len(r.Targets) > MaxEntries:
		return errEntryCount
	case strings.TrimSpace(r.Input.Text) == "" && len(r.Input.Images) == 0:
		return problem.Invalidf("the prompt is empty")
	case len(r.Input.Text) > runtimes.MaxPromptBytes:
		return problem.Invalidf("the prompt is larger than the limit of %d MiB", runtimes.MaxPromptBytes>>20)
	case r.Retries < 0 || r.Retries > MaxRetries:
		return problem.Invalidf("the number of retries must be from 0 to %d", MaxRetries)
	case limit != "" && limit != runs.LimitFail && limit != runs.LimitWait:
		return problem.Invalidf("an entry is not handed to another agent: --on-limit takes fail or wait")
	}
	return nil
}

// prepareTarget returns a spec that has nothing left to ask the user.
func (c Comparisons) prepareTarget(ctx context.Context, r Request, target Target) (runs.Spec, runs.Plan, error) {
	spec := r.Spec
	spec.Target = target.Name
	spec.Options.Model = cmp.Or(target.Model, spec.Options.Model)
	onLimit, err := c.launcher.OnLimitWithoutHandover(ctx)
	if err != nil {
		return spec, runs.Plan{}, err
	}
	spec.OnLimit = cmp.Or(spec.OnLimit, onLimit)
	spec, err = c.launcher.Identify(ctx, spec)
	if err != nil {
		return spec, runs.Plan{}, err
	}
	plan, err := c.launcher.Prepare(ctx, spec)
	if err != nil {
		return spec, plan, fmt.Errorf("%s: %w", target, err)
	}
	if err := plan.Options.Validate(target.Name, plan.Capabilities()); err != nil {
		return spec, plan, problem.Invalid(err) // Before the other entries have cost anything.
	}
	spec.Trust, spec.AskTrust = false, false
	spec.CheckModel = false
	spec.RecordChanges = true
	if r.Replay != nil && plan.Capabilities().HistorySeed {
		spec, err = c.launcher.ForkBefore(ctx, spec, *r.Replay)
		if plan.Capabilities().SystemPrompt {
			note := fmt.Sprintf(movedNote, r.Replay.Dir)
			spec.Options.SystemPrompt = strings.TrimSpace(spec.Options.SystemPrompt + "\n\n" + note)
		}
	}
	return spec, plan, err
}

// movedNote is for an agent whose conversation has the paths of another folder.
const movedNote = "Your working folder is a copy of %s. Where the conversation has a path in that folder, " +
	"use the same path in your working folder. Leave the original as it is."

// permit lets an entry edit its worktree and run the check, unless the user chose another
// mode. The check is going to run the entry's code in any case. All else is still asked.
func permit(spec *runs.Spec, plan runs.Plan, check string) {
	can := plan.Capabilities()
	mode := plan.Mode
	canEdit := slices.Contains(can.PermissionModes, runtimes.ModeAcceptEdits)
	isChosen := plan.Options.PermissionMode != "" // By a flag, a saved agent or the settings.
	if !isChosen && mode == runtimes.ModeAsk && canEdit {
		mode = runtimes.ModeAcceptEdits
		spec.Options.PermissionMode = mode
	}
	if mode != runtimes.ModeAcceptEdits || !can.Permissions || check == "" {
		return
	}
	rule := rules.Rule{Tool: rules.Shell, Pattern: check}
	parsed, err := rules.Parse(rule.String())
	if err == nil && slices.Equal(parsed, []rules.Rule{rule}) && !strings.Contains(check, "*") {
		spec.Options.AllowedTools = slices.Concat(spec.Options.AllowedTools, []string{rule.String()})
	}
}

// ProjectCheck returns the check command of the saved project that holds a folder, or "".
func (c Comparisons) ProjectCheck(ctx context.Context, dir string) (string, error) {
	project, err := c.projects.Around(ctx, workspace.Resolve(workspace.ExpandHome(dir)))
	return project.Check, err
}

// trustedCheck is for a caller who has not seen the project's check, which may have been imported.
func (c Comparisons) trustedCheck(ctx context.Context, dir string, mayAsk bool) (string, error) {
	check, err := c.ProjectCheck(ctx, dir)
	if err != nil || check == "" {
		return "", err
	}
	trusted, err := workspace.NewTrust(c.store).Covers(ctx, dir)
	switch {
	case err != nil || trusted:
		return check, err
	case mayAsk:
		return "", &runs.TrustError{Dir: dir, Files: []string{"the project's check, " + check}}
	default:
		return "", problem.Invalidf(`the project's check (%s) runs only in a trusted folder: `+
			`add --trust, or give --check COMMAND, or --check "" for none`, check)
	}
}

func (c Comparisons) describe(ctx context.Context, r Request, dir string, specs []runs.Spec) (Comparison, error) {
	// It is redacted first, since a secret that is cut in two would not be known.
	prompt := capture.Clip(c.store.Known().Redactor().String(r.Input.Text), storedPromptBytes)
	comparison := Comparison{
		ID: uuid.NewString()[:8], Status: store.StatusRunning, Root: rootOf(dir), Dir: dir, StartedAt: time.Now(),
		Task: Task{Prompt: prompt, Retries: r.Retries},
	}
	if r.Replay != nil {
		comparison.ReplayOf = r.Replay.ID
	}
	var err error
	if r.Check != nil {
		comparison.CheckCommand = strings.TrimSpace(*r.Check)
	} else {
		comparison.CheckCommand, err = c.trustedCheck(ctx, dir, r.Spec.AskTrust)
	}
	for i, spec := range specs {
		entry := Entry{
			Number: i + 1, Target: r.Targets[i].String(), Runtime: spec.Runtime, Agent: agentOf(spec),
			Model: spec.Options.Model, SessionID: spec.Options.ID, Status: store.StatusRunning, Step: Preparing,
			Worktree: fmt.Sprintf("compare-%s-%d", comparison.ID, i+1), Diff: summarise(nil, judge{}),
		}
		if comparison.CheckCommand != "" {
			entry.Check = &Verdict{}
		}
		comparison.Entries = append(comparison.Entries, entry)
	}
	return comparison, err
}

// agentOf returns "" for a bare runtime.
func agentOf(spec runs.Spec) string {
	if spec.Agent != "" {
		return spec.Agent
	}
	if info, err := os.Stat(spec.Target); err == nil && !info.IsDir() && !strings.EqualFold(spec.Target, spec.Runtime) {
		return filepath.Base(spec.Target)
	}
	return ""
}
