package desktop

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/install"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

var update = flag.Bool("update", false, "write the frontend's types")

// Wails's own generator types times, raw JSON and unions as "any".
func TestTheFrontendsTypesAreCurrent(t *testing.T) {
	const path = "../../../frontend/src/api/types.ts"
	want := typeScript()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, _ := os.ReadFile(path)
	require.Equal(t, want, string(got), `run "make bindings"`)
}

var bodies = []runtimes.Body{
	runtimes.SessionStarted{}, runtimes.UserInput{}, runtimes.TextDelta{}, runtimes.ReasoningDelta{}, runtimes.ToolStarted{}, runtimes.ToolFinished{},
	runtimes.PermissionRequest{}, runtimes.PermissionDenied{}, runtimes.Usage{}, runtimes.Notice{}, runtimes.Failure{}, runtimes.Done{},
	runtimes.PermissionResolved{}, runtimes.Context{}, runtimes.Quota{}, runtimes.Plan{},
}

// renamedTypes would be unclear, or would clash, without their package's name.
var renamedTypes = map[reflect.Type]string{
	reflect.TypeFor[saved.APIInfo]():           "SavedAPI",
	reflect.TypeFor[compare.Entry]():           "ComparisonEntry",
	reflect.TypeFor[compare.Target]():          "ComparisonTarget",
	reflect.TypeFor[history.Agent]():           "HistorySource",
	reflect.TypeFor[review.Scope]():            "ReviewScope",
	reflect.TypeFor[usage.Row]():               "UsageRow",
	reflect.TypeFor[runs.Settings]():           "ChatSettings",
	reflect.TypeFor[runs.State]():              "ChatState",
	reflect.TypeFor[runs.Update]():             "ChatUpdate",
	reflect.TypeFor[worktrees.ConflictError](): "WorktreeConflict",
	reflect.TypeFor[runs.Snapshot]():           "ChatSnapshot",
	reflect.TypeFor[machines.Info]():           "MachineInfo",
	reflect.TypeFor[link.Address]():            "MachineAddress",
	reflect.TypeFor[install.Plan]():            "InstallPlan",
}

// declarations collects TypeScript by name, and knows the types that reflection
// can't describe.
type declarations struct {
	known map[reflect.Type]string
	code  map[string]string
}

func union[S ~string](d declarations, name string, values ...S) {
	doc, _ := json.Marshal(values)
	d.known[reflect.TypeFor[S]()] = name
	d.code[name] = fmt.Sprintf("export type %s = %s;", name, strings.ReplaceAll(strings.Trim(string(doc), "[]"), ",", " | "))
}

func typeScript() string {
	d := declarations{code: map[string]string{}, known: map[reflect.Type]string{
		reflect.TypeFor[None](): "null", reflect.TypeFor[time.Time](): "string", reflect.TypeFor[[]byte](): "string",
		reflect.TypeFor[json.RawMessage](): "unknown", reflect.TypeFor[runtimes.Event](): "RunEvent",
	}}
	union(d, "PermissionMode", saved.PermissionModes...)
	union(d, "Role", history.Roles...)
	union(d, "OptionKind", runtimes.AllowOnce, runtimes.AllowAlways, runtimes.RejectOnce, runtimes.RejectAlways)
	union(d, "PlanStatus", runtimes.PlanPending, runtimes.PlanInProgress, runtimes.PlanCompleted)
	union(d, "RuleScope", runtimes.ScopeSession, runtimes.ScopeProject)
	union(d, "QueueStatus", runs.Sending, runs.Queued, runs.Held)
	union(d, "MachineState", wire.Idle, wire.Connecting, wire.Connected, wire.Reconnecting, wire.Unreachable)
	union(d, "HunkState", review.Present, review.Reverted, review.Edited)
	union(d, "LoginKind", "", doctor.InTerminal, doctor.InBrowser, doctor.InBrowserWithCode)
	union(d, "FixAction", doctor.ActionInstall, doctor.ActionUpdate, doctor.ActionSignIn, doctor.ActionPin, doctor.ActionUnset, doctor.ActionSetKey,
		doctor.ActionUnlink, doctor.ActionMoveKeys, doctor.ActionRepair, doctor.ActionSync, doctor.ActionRecheck)
	union(d, "CheckStatus", doctor.OK, doctor.Info, doctor.Unknown, doctor.Warn, doctor.Fail)
	union(d, "RunStatus", store.StatusRunning, runtimes.StatusCompleted, runtimes.StatusFailed, runtimes.StatusCancelled, runtimes.StatusTimeout, store.StatusInterrupted)

	events, calls := "export type RunEvent = { runId: string; parentId?: string } & (", "export interface Calls {"
	for _, body := range bodies {
		events += fmt.Sprintf("\n  | ({ type: %q } & %s)", runtimes.Event{Body: body}.Type(), d.name(reflect.TypeOf(body)))
	}
	for method := range reflect.TypeFor[*API]().Methods() {
		calls += fmt.Sprintf("\n  %s: (params: %s) => %s;", strings.ToLower(method.Name[:1])+method.Name[1:], d.name(method.Type.In(2)), d.name(method.Type.Out(0)))
	}
	d.name(reflect.TypeFor[DroppedFile]())
	parts := []string{`// Code generated by "make bindings" from app/internal/desktop. DO NOT EDIT.`, calls + "\n}", events + "\n);"}
	for _, name := range slices.Sorted(maps.Keys(d.code)) {
		parts = append(parts, d.code[name])
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func (d declarations) name(t reflect.Type) string {
	if name, ok := d.known[t]; ok {
		return name
	}
	switch t.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Pointer:
		return d.name(t.Elem()) + " | null"
	case reflect.Slice:
		return d.name(t.Elem()) + "[]"
	case reflect.Map:
		return "Record<string, " + d.name(t.Elem()) + ">"
	case reflect.Interface:
		return "unknown"
	case reflect.Struct:
		return d.object(t)
	default:
		return "number"
	}
}

func (d declarations) object(t reflect.Type) string {
	var fields []string
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		typeName := d.name(field.Type)
		if options != "" && field.Type.Kind() != reflect.Pointer {
			name += "?"
		} else if options != "" {
			name, typeName = name+"?", strings.TrimSuffix(typeName, " | null")
		}
		fields = append(fields, name+": "+typeName)
	}
	if t.Name() == "" || strings.Contains(t.Name(), "[") {
		return "{ " + strings.Join(fields, "; ") + " }"
	}
	name := strings.NewReplacer("Error", "RunError", "Image", "ImageFile", "Message", "StoredMessage").Replace(t.Name()) // The browser, or the fold, has these names.
	if renamed, ok := renamedTypes[t]; ok {
		name = renamed
	}
	d.known[t], d.code[name] = name, "export interface "+name+" {\n  "+strings.Join(fields, ";\n  ")+";\n}"
	return name
}
