package redact

// A Stream redacts text that arrives in pieces. However the text is split, the
// output adds up to what String gives for the whole.
type Stream struct {
	redactor *Redactor
	// unmasked is what the mask holds back.
	unmasked string
	// scanner has the text that is held back, after enough of the earlier text for
	// the rules that look behind.
	scanner scanner
	// scanned and shown are places in that text.
	scanned, shown int
}

// Stream starts a new stream.
func (r *Redactor) Stream() *Stream { return &Stream{redactor: r} }

// Write returns what is safe to show so far, and holds back what may be the
// start of a secret.
func (s *Stream) Write(piece string) string { return s.advance(piece, false) }

// Flush returns what was held back and starts the stream anew.
func (s *Stream) Flush() string {
	clean := s.advance("", true)
	*s = Stream{redactor: s.redactor}
	return clean
}

func (s *Stream) advance(piece string, final bool) string {
	if mask := s.redactor.mask; mask != nil {
		piece, s.unmasked = mask(s.unmasked+piece, final)
	}
	scan := &s.scanner
	scan.text += piece
	s.scanned = scan.scan(s.redactor.rules, s.scanned, final)
	settled := scan.settled(s.redactor.rules, s.scanned)
	var clean string
	clean, s.shown, scan.spans = render(scan.text, scan.spans, s.shown, settled)

	done := max(0, s.scanned-maxBehind)
	scan.text = scan.text[done:]
	s.scanned -= done
	s.shown -= done
	scan.long.start -= done
	scan.long.end -= done
	for i := range scan.spans {
		scan.spans[i].start -= done
		scan.spans[i].end -= done
	}
	return clean
}
