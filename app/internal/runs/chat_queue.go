package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
)

// QueuedInput is a message that the agent has not read. It stays in the queue, and
// in the store, until the agent has.
type QueuedInput struct {
	runtimes.UserInput
	Status QueueStatus `json:"status"`
}

// A QueueStatus says what happens to a message next.
type QueueStatus string

// The statuses.
const (
	// Sending is on its way to the agent.
	Sending QueueStatus = "sending"
	// Queued gets a run of its own once the current one has completed.
	Queued QueueStatus = "queued"
	// Held waits for the user to send or discard it.
	Held QueueStatus = "held"
)

var (
	// ErrStopped means that the user stopped a message before its run had started.
	ErrStopped = errors.New("the message was stopped before it was sent")

	errSentAlready = errors.New("that message has been sent already")
)

// queueOfSession starts the name under which a queue is remembered.
const queueOfSession = "queue."

// send starts a run, adds to the one that is going on, or queues the input. An input
// that has an ID is one that was held.
func (c *chat) send(settings Settings, input runtimes.UserInput) error {
	c.mu.Lock()
	c.settings = settings
	wasHeld := c.find(input.ID) >= 0
	input.ID = cmp.Or(input.ID, uuid.NewString())
	if wasHeld && c.queue[c.find(input.ID)].Status != Held {
		c.mu.Unlock()
		return errSentAlready
	}
	t := c.turn
	if t == nil {
		c.setStatus(input.ID, Sending)
		t = c.beginTurn()
		c.mu.Unlock()
		return c.start(t, input)
	}
	status := Queued
	if c.canSteer() {
		status = Sending
	}
	c.queue = slices.DeleteFunc(c.queue, func(q QueuedInput) bool { return q.ID == input.ID })
	c.queue = append(c.queue, QueuedInput{UserInput: input, Status: status})
	c.saveQueue()
	c.publishState()
	c.mu.Unlock()
	if status == Queued {
		return nil
	}
	return c.steer(t, input, wasHeld)
}

// steer gives the input to a run that is going on.
func (c *chat) steer(t *turn, input runtimes.UserInput, wasHeld bool) error {
	err := t.run.Send(t.ctx, asInput(input))
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.publishState()
	switch {
	case err == nil || c.turn != t: // The end of the turn has dealt with it.
		return nil
	case errors.Is(err, runtimes.ErrTooLate) || t.ctx.Err() != nil:
		c.setStatus(input.ID, Queued)
		return nil
	case wasHeld:
		c.setStatus(input.ID, Held)
	default:
		c.dequeue(input.ID)
	}
	return err
}

// configure changes the settings of the messages that are queued.
func (c *chat) configure(settings Settings) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settings = settings
}

// held returns a message that waits for the user.
func (c *chat) held(inputID string) (runtimes.UserInput, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.find(inputID)
	if i < 0 || c.queue[i].Status != Held {
		return runtimes.UserInput{}, errSentAlready
	}
	return c.queue[i].UserInput, nil
}

func (c *chat) discard(inputID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := c.find(inputID); i < 0 || c.queue[i].Status == Sending {
		return errSentAlready
	}
	c.problem = ""
	c.dequeue(inputID)
	c.publishState()
	return nil
}

// The methods below are called with mu held.

// canSteer is false once a setting has changed, since a run keeps those that it began with.
func (c *chat) canSteer() bool {
	waiting := slices.ContainsFunc(c.queue, func(q QueuedInput) bool { return q.Status == Queued })
	return c.turn.steers && !waiting && reflect.DeepEqual(c.turn.settings, c.settings)
}

// startQueued starts the first message that is not held.
func (c *chat) startQueued() {
	for i, q := range c.queue {
		if q.Status == Sending { // The run ended before it could take this one.
			c.queue[i].Status = Queued
		}
	}
	i := slices.IndexFunc(c.queue, func(q QueuedInput) bool { return q.Status == Queued })
	if i < 0 {
		return
	}
	c.queue[i].Status = Sending
	input, t := c.queue[i].UserInput, c.beginTurn()
	c.running.Go(func() {
		if err := c.start(t, input); err != nil && !errors.Is(err, ErrStopped) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.problem = problem.Advise(err).Error()
			c.publishState()
		}
	})
}

func (c *chat) holdAll() {
	for i := range c.queue {
		c.queue[i].Status = Held
	}
}

// holdUnread keeps what a run was given and its agent never read.
func (c *chat) holdUnread(inputs []runtimes.Input) {
	for _, input := range inputs {
		if c.find(input.ID) < 0 { // It is the run's own prompt.
			prompt := runtimes.UserInput{ID: input.ID, Text: input.Text, Images: input.Images}
			c.queue = slices.Insert(c.queue, 0, QueuedInput{UserInput: prompt})
			c.saveQueue()
		}
		c.setStatus(input.ID, Held)
	}
}

func (c *chat) find(inputID string) int {
	return slices.IndexFunc(c.queue, func(q QueuedInput) bool { return q.ID == inputID })
}

func (c *chat) setStatus(inputID string, status QueueStatus) {
	if i := c.find(inputID); i >= 0 {
		c.queue[i].Status = status
	}
}

func (c *chat) dequeue(inputID string) {
	if i := c.find(inputID); i >= 0 {
		c.queue = slices.Delete(c.queue, i, i+1)
		c.saveQueue()
	}
}

// saveQueue also works while Paddock quits.
func (c *chat) saveQueue() {
	var inputs []runtimes.UserInput
	for _, q := range c.queue {
		inputs = append(inputs, q.UserInput)
	}
	if err := c.launcher.memory.Keep(context.WithoutCancel(c.ctx), queueOfSession+c.id, inputs); err != nil {
		c.problem = "These messages could not be saved, so they last only until Paddock quits: " + problem.Advise(err).Error()
	}
}

// loadQueue holds whatever an earlier Paddock left.
func (c *chat) loadQueue() {
	if kept, _ := c.launcher.memory.Recall(c.ctx, queueOfSession+c.id); kept[""] != nil {
		_ = json.Unmarshal(kept[""], &c.queue)
	}
	c.holdAll()
}
