package memory

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/history/blame"
	"github.com/paddock-app/paddock/store"
)

type blameArgs struct {
	File    string `json:"file" jsonschema:"The file's path."`
	Line    int    `json:"line,omitempty" jsonschema:"Only this line, from 1."`
	EndLine int    `json:"endLine,omitempty" jsonschema:"With line, the last line of a range."`
	Page    int    `json:"page,omitempty" jsonschema:"From 1."`
}

// A stretch has none of the file's text. Reading that is up to the agent's own tools and permissions.
type stretch struct {
	Line      int    `json:"line"`
	EndLine   int    `json:"endLine"`
	SessionID string `json:"sessionId"`
	MessageID string `json:"messageId"`
	Agent     string `json:"agent"`
	Time      string `json:"time"`
	Prompt    string `json:"prompt"`
	Exact     bool   `json:"exact"`
}

func (r reader) blameFile(ctx context.Context, filter store.Filter, args blameArgs) (none page[stretch], _ error) {
	if _, err := itemsFor(args.Page); err != nil {
		return none, err
	}
	path, err := r.pathInProject(args.File)
	if err != nil {
		return none, err
	}
	// The asking session keeps its own lines, which would otherwise go to an earlier one.
	askers := filter.Except
	filter.Except = nil
	report, err := r.blame.File(ctx, path, filter)
	report.Lines = slices.DeleteFunc(report.Lines, func(line blame.Line) bool {
		isAskedFor := args.Line <= 0 || args.Line <= line.Number && line.Number <= max(args.Line, args.EndLine)
		return !isAskedFor || slices.Contains(askers, line.SessionID)
	})
	return pageOf(report.Stretches(), args.Page, func(s blame.Stretch) stretch {
		return stretch{
			Line: s.From, EndLine: s.To, SessionID: s.SessionID, MessageID: s.MessageID, Agent: s.Runtime,
			Time: formatTime(s.Timestamp), Prompt: r.excerpt(s.Prompt, promptLength), Exact: s.Exact,
		}
	}), err
}
