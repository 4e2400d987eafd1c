package text_test

import (
	"testing"

	"github.com/tfsteady/tfsteady/internal/text"
)

func TestControlsAreEscaped(t *testing.T) {
	const input = "é\x1b[2J\u009b\u202e\u2028\x9b\r\n\t"
	const escaped = `é\x1b[2J\u009b\u202e\u2028` + "\ufffd" + `\r`
	if got := text.Line(input); got != escaped+`\n\t` {
		t.Errorf("Line: %q", got)
	}
	if got := text.Block(input); got != escaped+"\n\t" {
		t.Errorf("Block: %q", got)
	}
}
