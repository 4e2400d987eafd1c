package text

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read takes UTF-8, and UTF-16 with a byte order mark. It refuses more than limit bytes.
func Read(r io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(data) > limit {
		return "", fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return string(data), err
}

// ReadFile is Read for a file, which its error names.
func ReadFile(name string, limit int) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := Read(file, limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}
