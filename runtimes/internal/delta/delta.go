// Package delta is the contract of run(state, config), which Python functions and
// transforms share: what the state holds, and what becomes of the returned object.
package delta

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/sandbox"
)

// Switches are the config's keys that choose what the state holds.
type Switches struct {
	PassPrompt  *bool `json:"pass_prompt,omitempty" default:"true" jsonschema:"Whether the state holds prompt_xml."`
	PassContext bool  `json:"pass_context,omitempty" jsonschema:"Whether the state holds the task's context."`
}

// State returns the first argument of run.
func (s Switches) State(request runtimes.Request) (json.RawMessage, error) {
	state := map[string]any{}
	if s.PassPrompt == nil || *s.PassPrompt {
		state["prompt_xml"] = request.Input.Text
	}
	if s.PassContext {
		state["context"] = request.Context
		if request.Context == nil {
			state["context"] = struct{}{}
		}
	}
	return json.Marshal(state)
}

// Limits is a config's sandbox_limits.
type Limits struct {
	TimeMS    uint32 `json:"time_ms,omitempty"`
	MemoryMiB uint16 `json:"memory_mib,omitempty"`
	OutputMiB uint16 `json:"output_mib,omitempty"`
}

// Sandbox returns them as the sandbox takes them.
func (l Limits) Sandbox() sandbox.Limits {
	return sandbox.Limits{
		Time:   time.Duration(l.TimeMS) * time.Millisecond,
		Memory: int64(l.MemoryMiB) << 20,
		Output: int64(l.OutputMiB) << 20,
	}
}

// Members returns those of the JSON object that the code of this name returned.
func Members(name string, returned json.RawMessage) (members map[string]json.RawMessage, _ error) {
	if json.Unmarshal(returned, &members) != nil || members == nil {
		return nil, &runtimes.Error{
			Code:    runtimes.CodeTurnFailed,
			Message: fmt.Sprintf("%s returned %s, and not an object.", name, Kind(returned)),
			Fix:     `Return an object, such as {"output": "text"}.`,
		}
	}
	return members, nil
}

// Kind says what sort of value valid JSON is.
func Kind(value json.RawMessage) string {
	kinds := map[byte]string{'{': "an object", '[': "a list", '"': "text", 't': "true", 'f': "false", 'n': "null"}
	return cmp.Or(kinds[bytes.TrimSpace(value)[0]], "a number")
}

// Report emits the output and the usage that a returned object holds.
func Report(turn *runtimes.Turn, name string, returned json.RawMessage) (runtimes.Outcome, error) {
	members, err := Members(name, returned)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	delta, audit := without(returned, "__audit"), members["__audit"]
	output := string(delta)
	if bytes.HasPrefix(members["output"], []byte(`"`)) {
		_ = json.Unmarshal(members["output"], &output)
	}
	turn.Emit(runtimes.TextDelta{Text: output, PartID: "output"})

	var figures map[string]json.RawMessage
	_ = json.Unmarshal(audit, &figures) // An audit of another shape has none.
	for _, key := range []string{"tokens_used", "cost_usd"} {
		if figures[key] != nil {
			members[key] = figures[key]
		}
	}
	ReportUsage(turn, members)
	return runtimes.Outcome{Structured: map[string]any{"state_delta": delta, "audit": audit}}, nil
}

// without returns a valid JSON object less one member, with the rest in its order.
func without(object json.RawMessage, name string) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token()
	var kept [][]byte
	for decoder.More() {
		start := decoder.InputOffset()
		key, _ := decoder.Token()
		_ = decoder.Decode(new(json.RawMessage))
		if key != name {
			kept = append(kept, bytes.TrimLeft(object[start:decoder.InputOffset()], ", \t\r\n"))
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(kept, []byte(",")))
}

// ReportUsage emits tokens_used and cost_usd. Nothing says how those tokens are
// split, so they count as output.
func ReportUsage(turn *runtimes.Turn, members map[string]json.RawMessage) {
	read := func(key string) *float64 {
		var number json.Number // This takes digits in quotes too.
		if members[key] == nil || json.Unmarshal(members[key], &number) == nil && number == "" {
			return nil
		}
		value, err := number.Float64()
		if err != nil || value < 0 || value > math.MaxInt64>>12 {
			message := fmt.Sprintf("%s is %.40s, which is not an amount, so it is not counted.", key, members[key])
			turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
			return nil
		}
		return &value
	}
	tokens := read("tokens_used")
	cost := read("cost_usd")
	usage := runtimes.Usage{OutputTokens: int64(*cmp.Or(tokens, new(0.0))), CostUSD: cost}
	if cost != nil {
		usage.CostSource = runtimes.CostReported
	}
	if tokens != nil || cost != nil {
		turn.Emit(usage)
	}
}
