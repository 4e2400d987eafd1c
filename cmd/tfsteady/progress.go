package main

import (
	"io"
	"strings"
)

// progressLine shows each line in place of the last, on a terminal.
type progressLine struct {
	out     io.Writer
	redraws bool
	shown   bool
}

const (
	clearLine = "\r\x1b[K"
	// A line that wraps could not be drawn over.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

func (p *progressLine) Write(line []byte) (int, error) {
	if !p.redraws {
		return p.out.Write(line)
	}
	p.shown = true
	_, err := io.WriteString(p.out, clearLine+wrapOff+strings.TrimSuffix(string(line), "\n")+wrapOn)
	return len(line), err
}

func (p *progressLine) clear() {
	if p.shown {
		_, _ = io.WriteString(p.out, clearLine) // progress is a courtesy
	}
}
