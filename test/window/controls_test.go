//go:build linux

package window

import (
	"os"
	"time"

	"github.com/paddock-app/paddock/test/internal/webdriver"
)

// findControl returns the last control with a label or a start of text.
const findControl = `const [name] = arguments;
	return [...document.querySelectorAll("button, a, label, input, textarea, [role^=menuitem]")].findLast(
		(e) => !e.disabled && (e.ariaLabel === name || e.type === name || e.innerText.trim().startsWith(name)))`

// watchPage keeps a trail of input for a failure's report. It also counts the calls under
// way that tell Go what the page has already shown, and delays a third of all calls and
// answers by up to so many milliseconds.
const watchPage = `if (window.go && !window.trail) {
		window.trail = [];
		for (const type of ["pointerdown", "pointerup", "click", "focusin", "submit", "keydown"]) {
			addEventListener(type, ({ target, key = "", timeStamp }) => {
				const name = (target.ariaLabel ?? target.textContent).slice(0, 30);
				if (key.length !== 1) trail.push([Math.round(timeStamp), type, key, target.localName, name].join(" "));
			}, true);
		}
		window.saving = 0;
		const direct = go.desktop.Window.Call;
		const lag = Number(arguments[1]);
		const late = () => Math.random() < 1 / 3 && new Promise((go) => setTimeout(go, Math.random() * lag));
		const call = lag ? (...args) => Promise.resolve(late()).then(() => direct(...args)).finally(late) : direct;
		go.desktop.Window.Call = (name, params) => {
			if (!["remember", "setEdited", "configureChat"].includes(name)) return call(name, params);
			saving++;
			return call(name, params).finally(() => saving--);
		};
	};`

// watchClick sets missed until a click reaches the element. A menu opens as soon as its button goes down.
const watchClick = `const [e] = arguments;
	const isMenu = e.ariaHasPopup === "menu";
	window.missed = true;
	e.addEventListener(isMenu ? "pointerdown" : "click", () => (missed = false), { capture: true, once: true })`

// use finds a control as a user would, by its label or the start of its text.
func (w *window) use(name string, action func(webdriver.Element) bool) *window {
	w.Helper()
	w.until("the control "+name, func() bool {
		var e webdriver.Element
		err := w.page.Script(&e, watchPage+findControl, name, os.Getenv("PADDOCK_TEST_LAG"))
		if e.ID == "" {
			w.unfoldFor(name)
		}
		return err == nil && e.ID != "" && action(e)
	})
	return w
}

// click aims again if the control has moved from under the pointer, as it does when something loads above it.
func (w *window) click(name string) *window {
	w.Helper()
	return w.use(name, func(e webdriver.Element) bool {
		if w.page.Script(nil, watchClick, e) != nil {
			return false
		}
		// The driver may report an error for a click that has arrived, and no error for one that is on its way.
		if w.page.Click(e) == nil {
			for tries := 0; tries < 40 && w.missed(); tries++ {
				time.Sleep(50 * time.Millisecond)
			}
		}
		return !w.missed()
	})
}

func (w *window) missed() (missed bool) {
	_ = w.page.Script(&missed, "return !!window.missed") // The click may have closed the window.
	return missed
}

func (w *window) write(name, keys string) *window {
	w.Helper()
	return w.use(name, func(e webdriver.Element) bool { return w.page.Type(e, keys) == nil })
}

func (w *window) say(prompt string) *window {
	w.Helper()
	return w.write("Message", prompt).shows(`[aria-label="Send"]:enabled`).write("Message", webdriver.Enter)
}

func (w *window) lastInput() (trail string) {
	if w.page != nil {
		_ = w.page.Script(&trail, `return window.trail?.slice(-25).join("\n") ?? ""`)
	}
	return trail
}

// saved waits until Go knows what the user has done, as it would by the time that a hand has moved.
func (w *window) saved() *window {
	w.Helper()
	return w.holds("!window.saving")
}
