package importer

import (
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// A Piece is a batch that is ready to be written, or else why there is none.
type Piece struct {
	Job *Job
	Err error
	// Excluded is set if the session's folder or its root is.
	Excluded bool

	// Batch has no messages. Blocks hold them, which take less memory while they wait, and
	// Steps has the key and time of each.
	*transcript.Batch
	Blocks []pack.Block
	Steps  []transcript.Position
	// Prompt is the first of the user's, if there is any.
	Prompt *transcript.Message
	// IsContinued is set, and the cursor dropped, if the job's next batch is in the same transaction.
	IsContinued bool
	// Root is that of the session's folder.
	Root string
}

// Pack makes a piece of a batch that has been redacted.
func Pack(batch *transcript.Batch) *Piece {
	p := &Piece{Batch: batch, Steps: make([]transcript.Position, len(batch.Messages))}
	for i, m := range batch.Messages {
		p.Steps[i] = transcript.Position{Key: m.Key, At: m.At}
		if p.Prompt == nil && m.Kind == transcript.Prompt && m.Subagent == "" {
			p.Prompt = new(m)
		}
	}
	p.Blocks = pack.Blocks(batch.Messages)
	batch.Messages = nil
	return p
}

// IsLast reports whether no more pieces of its job follow.
func (p *Piece) IsLast() bool { return p.Batch == nil || !p.More }

// weight counts a source's rows too, so that many small ones make a transaction.
func (p *Piece) weight() int {
	weight := 4 << 10
	if p.Prompt != nil {
		weight += len(p.Prompt.Text)
	}
	for _, block := range p.Blocks {
		weight += len(block.Data)
	}
	return weight
}
