package desktop

import (
	"fmt"
	"os"

	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/app/internal/service"
)

// A question is a native dialog. To decline is the default, and the only choice
// where there is no offer.
type question struct{ heading, detail, offer, decline string }

func aboutQuitting(live int) question {
	heading := "A run is still going"
	if live > 1 {
		heading = fmt.Sprintf("%d runs are still going", live)
	}
	return question{heading, "Quitting stops each run and the processes that it started. What was said so far is kept.", "Stop and quit", "Keep working"}
}

func aboutEdits() question {
	return question{
		heading: "A form has changes", detail: "They are not saved.", offer: "Discard and quit", decline: "Keep editing",
	}
}

func aboutStore(err error) question {
	q := question{"Paddock can’t open its database", service.StoreFix(err), "Try again", "Quit"}
	switch service.TroubleOf(err) {
	case service.StoreLocked:
		q.heading = "Paddock’s database is in use"
	case service.StoreDamaged:
		q.heading, q.offer = "Paddock’s database is damaged", "Set it aside and start afresh"
		q.detail = "You can quit and put a backup in its place, or start afresh, without your sessions, saved agents and list of keys. " +
			"The damaged file then stays in its folder under another name."
	case service.StoreNewer:
		q.heading, q.offer = "This database is from a newer Paddock", ""
		q.detail += " The file has not been changed."
	}
	q.detail += "\n\nCause: " + err.Error() + "\nLog: " + logfile.Path(os.Environ())
	return q
}
