package cursor

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strconv"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A chat is what Cursor calls a composer.
type chat struct {
	ComposerID, Name    string
	CreatedAt           reading.Time
	WorkspaceIdentifier struct{ URI struct{ Path string } }
	// Conversation is in the chat's own row only in older versions. Newer ones have a row for each bubble.
	Conversation                []bubble
	FullConversationHeadersOnly []struct{ BubbleID string }

	damaged int
}

// A bubble is a prompt, an answer, a thought or a call.
type bubble struct {
	BubbleID, Text string
	Type           int
	CreatedAt      reading.Time
	WorkspaceURIs  []string
	Thinking       struct{ Text string }
	ErrorDetails   struct{ Message string }
	ToolFormerData call
}

const usersBubble = 1

// A call's arguments and result are strings of JSON.
type call struct{ ToolCallID, Name, Status, UserDecision, RawArgs, Params, Result, Error string }

func readChat(ctx context.Context, db *sql.DB, id string) (c chat, _ error) {
	var doc []byte
	row := db.QueryRowContext(ctx, `SELECT value FROM cursorDiskKV WHERE key = ?`, "composerData:"+id)
	if err := row.Scan(&doc); err != nil {
		return c, err
	}
	c, err := transcript.DecodeAnyCase[chat](doc)
	if err != nil || c.ComposerID == "" {
		return c, cmp.Or(err, errors.New("the chat has no id"))
	}
	bubbles := map[string]bubble{}
	var key string
	prefix := "bubbleId:" + id
	err = reading.EachRow(ctx, db, []any{&key, &doc}, func() {
		if one, err := transcript.DecodeAnyCase[bubble](doc); err == nil {
			bubbles[key[len(prefix)+1:]] = one
		} else {
			c.damaged++
		}
	}, `SELECT key, value FROM cursorDiskKV WHERE key > ? AND key < ? AND value IS NOT NULL`, prefix+":", prefix+";")
	if len(c.Conversation) == 0 {
		for _, header := range c.FullConversationHeadersOnly {
			c.Conversation = append(c.Conversation, bubbles[header.BubbleID])
		}
	}
	return c, err
}

func (c *chat) folder() string {
	dir := reading.NativePath(c.WorkspaceIdentifier.URI.Path)
	for _, one := range c.Conversation {
		for _, uri := range one.WorkspaceURIs {
			dir = cmp.Or(dir, reading.PathOfURI(uri))
		}
	}
	return dir
}

func (c *chat) addTo(b *transcript.Batch) {
	b.Title, b.Unreadable, b.Blank, b.UndoErases = c.Name, c.damaged, true, true
	b.Time(c.CreatedAt.Millis())
	for i, one := range c.Conversation {
		id := cmp.Or(one.BubbleID, strconv.Itoa(i))
		b.Time(one.CreatedAt.Millis())
		b.Step(b.NativeID, id)
		if one.Type == usersBubble {
			b.Say(transcript.Prompt, one.Text)
			continue
		}
		b.Say(transcript.Reasoning, one.Thinking.Text)
		b.Say(transcript.Answer, one.Text)
		if one.ToolFormerData.Name != "" {
			one.ToolFormerData.addTo(b, id)
		}
		b.Say(transcript.Failure, one.ErrorDetails.Message)
	}
}

func (c *call) addTo(b *transcript.Batch, bubbleID string) {
	id := cmp.Or(c.ToolCallID, bubbleID)
	input := reading.Arguments([]byte(cmp.Or(c.RawArgs, c.Params)))
	preview := reading.Preview(b.Dir, c.Name, input)
	applied := reading.Preview(b.Dir, c.Name, []byte(c.Params))
	preview.Summary = cmp.Or(preview.Summary, applied.Summary)
	preview.Command = cmp.Or(preview.Command, applied.Command)
	preview.Diff = cmp.Or(preview.Diff, applied.Diff)
	result := reading.As[struct {
		Output, Contents string
		ExitCode         int
		Diff             struct{ Chunks []struct{ DiffString string } }
	}]([]byte(c.Result))
	if preview.Diff == "" && len(result.Diff.Chunks) > 0 {
		preview.Diff = "--- " + preview.Summary + "\n+++ " + preview.Summary + "\n"
		for _, chunk := range result.Diff.Chunks {
			preview.Diff += "@@\n" + chunk.DiffString + "\n"
		}
	}
	b.Call(id, c.Name, input, preview)
	failed := c.Status == "error" || c.Status == "cancelled" || c.UserDecision == "rejected" || result.ExitCode != 0
	if failed || c.Status == "completed" {
		output := cmp.Or(result.Output, result.Contents, transcript.ResultText([]byte(cmp.Or(c.Result, c.Error))))
		b.Result(id, output, failed)
	}
}
