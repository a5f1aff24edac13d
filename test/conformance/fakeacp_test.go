package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/google/uuid"
)

type object = map[string]any

var marker = regexp.MustCompile(`\[\[(\w+) ?(.*)\]\]`)

// A fakeACP is a minimal ACP agent that obeys the scripted model's markers. It
// takes no images, has no settings, and ignores a cancel.
type fakeACP struct {
	in      *json.Decoder
	session string
}

type acpMessage struct {
	ID     json.RawMessage
	Method string
	Params struct {
		SessionID string
		Prompt    []struct{ Text string }
	}
	Result struct{ Outcome struct{ OptionID string } }
}

func serveACP() {
	a := fakeACP{in: json.NewDecoder(os.Stdin)}
	for m := (acpMessage{}); a.in.Decode(&m) == nil; m = (acpMessage{}) {
		reply := object{"result": object{}}
		switch m.Method {
		case "initialize":
			reply["result"] = object{"protocolVersion": 1, "agentCapabilities": object{"loadSession": true}}
		case "session/new":
			a.session = uuid.NewString()
			reply["result"] = object{"sessionId": a.session}
		case "session/load":
			a.session = m.Params.SessionID
			a.say("agent_message_chunk", "An earlier answer.")
		case "session/prompt":
			reply = a.prompt(m.Params.Prompt[0].Text)
		}
		if reply["id"] = m.ID; m.ID != nil {
			fmt.Println(quote(reply))
		}
	}
}

func (a fakeACP) update(update object) {
	fmt.Println(quote(object{"method": "session/update", "params": object{"sessionId": a.session, "update": update}}))
}

func (a fakeACP) say(kind, text string) {
	a.update(object{"sessionUpdate": kind, "content": object{"type": "text", "text": text}})
}

func (a fakeACP) prompt(text string) object {
	name, arg, first := cueOf(filepath.Join(os.TempDir(), a.session), text)
	number, _ := strconv.Atoi(arg)
	switch name {
	case "status":
		return object{"error": object{"code": -32603, "message": "The provider said " + arg}}
	case "think":
		a.say("agent_thought_chunk", "Let me think.")
		a.say("agent_message_chunk", "The answer is 42.")
	case "drop":
		a.say("agent_message_chunk", "Hello! ")
		a.update(object{"sessionUpdate": "agent_message_chunk", "content": object{"text": "Hello."}, "_meta": object{"reset": true}})
	case "slow":
		a.say("agent_message_chunk", "Working. ")
		time.Sleep(time.Hour)
	case "burst":
		for i := range number {
			a.say("agent_message_chunk", strconv.Itoa(i)+" ")
		}
	case "escalate":
		a.call(object{"kind": "execute", "rawInput": object{"command": arg}}, arg)
	case "edit":
		a.call(object{"kind": "edit", "content": []object{{"type": "diff", "path": arg, "newText": "hello\n"}}}, "echo hello > "+arg)
	case "recall":
		a.say("agent_message_chunk", first)
	default:
		a.say("agent_message_chunk", arg)
	}
	return object{"result": object{"stopReason": "end_turn", "usage": object{"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}}}
}

func (a fakeACP) call(call object, command string) {
	call["toolCallId"] = "call"
	fmt.Println(quote(object{"id": 1, "method": "session/request_permission", "params": object{"sessionId": a.session, "toolCall": call, "options": []object{
		{"optionId": "always", "kind": "allow_always"}, {"optionId": "once", "kind": "allow_once"}, {"optionId": "no", "kind": "reject_once"},
	}}}))
	var answer acpMessage
	_ = a.in.Decode(&answer)
	status, output := "failed", []byte("Not allowed once.")
	if answer.Result.Outcome.OptionID == "once" {
		status = "completed"
		output, _ = exec.Command("sh", "-c", command).Output()
	}
	a.update(object{"sessionUpdate": "tool_call_update", "toolCallId": "call", "status": status,
		"content": []object{{"type": "content", "content": object{"type": "text", "text": string(output)}}}})
}

// cueOf adds a prompt to a transcript. It returns the newest marker there, and
// the argument of the first.
func cueOf(transcript, prompt string) (name, arg, first string) {
	earlier, _ := os.ReadFile(transcript)
	all := string(earlier) + prompt + "\n"
	_ = os.WriteFile(transcript, []byte(all), 0o600)
	found := marker.FindAllStringSubmatch(all, -1)
	if len(found) == 0 {
		return "", "Hello.", ""
	}
	return found[len(found)-1][1], found[len(found)-1][2], found[0][2]
}
