package desktop

import (
	"fmt"
	"os"
	"strings"

	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/store"
)

// A question is a native dialog. To decline is the default, and the only choice
// where there is no offer.
type question struct {
	heading, detail, offer, decline string
	// other is a second offer, if there is one.
	other string
}

// A choice is the button that the user pressed.
type choice int

const (
	declined choice = iota
	accepted
	choseOther
)

func aboutQuitting(here, elsewhere int) question {
	live := here + elsewhere
	q := question{
		heading: "A run is still going",
		detail:  "It can go on without the window. You will be notified when it ends or needs an answer.",
		offer:   "Leave running", other: "Stop and quit", decline: "Keep working",
	}
	if live > 1 {
		q.heading = fmt.Sprintf("%d runs are still going", live)
		q.detail = "They can go on without the window. You will be notified when one ends or needs an answer."
	}
	const noNews = "A run on another machine goes on even if this computer is off, and its requests wait. " +
		"You see its news when you open Paddock again."
	if here == 0 {
		q.detail = noNews
	} else if elsewhere > 0 {
		q.detail = "You will be notified of the runs on this computer. " + noNews
	}
	return q
}

func aboutEdits() question {
	return question{
		heading: "A form has changes", detail: "They are not saved.",
		offer: "Discard and quit", decline: "Keep editing",
	}
}

func aboutStore(err error) question {
	q := question{
		heading: "Paddock can’t open its database", detail: problem.StoreFix(err), offer: "Try again", decline: "Quit",
	}
	switch problem.TroubleOf(err) {
	case problem.StoreLocked:
		q.heading = "Paddock’s database is in use"
	case problem.StoreDamaged:
		q.heading, q.offer = "Paddock’s database is damaged", "Repair"
		q.detail = "A repair saves all that can be read, and says what was lost. " +
			"The damaged file stays in its folder under another name."
	case problem.StoreNewer:
		q.heading, q.offer = "This database is from a newer Paddock", ""
		q.detail += " The file has not been changed."
	}
	q.detail += "\n\nCause: " + err.Error() + "\nLog: " + logfile.Path(os.Environ())
	return q
}

func aboutRepair(repair store.Repair) question {
	detail := fmt.Sprintf("Sessions: %d. Nothing was lost.", repair.Sessions)
	if len(repair.Lost) > 0 && repair.Sessions == 0 {
		detail = "No session could be read. What the agents still have comes back by itself. " +
			"If you have a backup, restore it in Settings."
	} else if len(repair.Lost) > 0 {
		detail = fmt.Sprintf("Sessions: %d, of which %d have lost something. Some of these may be lost: %s.\n\n"+
			"What the agents still have comes back by itself. If you have a backup, restore it in Settings.",
			repair.Sessions, len(repair.Incomplete), strings.Join(repair.Lost, "; "))
	}
	detail += "\n\nThe damaged file: " + repair.Kept
	return question{heading: "The database is repaired", detail: detail, offer: "Open Paddock", decline: "Quit"}
}

func aboutFailedRepair(err error) question {
	return question{
		heading: "The database was not repaired", detail: "Cause: " + err.Error(), offer: "Try again", decline: "Quit",
	}
}
