package render

import "strings"

// RawLine prints masked text byte for byte, and a line end. On a terminal it escapes all
// control characters but line ends.
func (p *Printer) RawLine(text string) error {
	if !p.Attached {
		p.Printf("%s\n", text)
		return p.Err()
	}
	for line := range strings.SplitSeq(text, "\n") {
		p.Printf("%s\n", Safe(line))
	}
	return p.Err()
}
