package config

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"embed"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfsteady/tfsteady/internal/convert"
)

const maxFileBytes = 64 << 20

// files is all that a configuration can read. Its root is the configuration's folder.
type files struct{ fs.FS }

func (f files) functions() map[string]function.Function {
	inBase64 := base64.StdEncoding.EncodeToString
	return map[string]function.Function{
		"file":             f.reading(asText),
		"filebase64":       f.reading(func(data []byte) (string, error) { return inBase64(data), nil }),
		"filemd5":          f.reading(digest(md5.New, hex.EncodeToString)),
		"filesha1":         f.reading(digest(sha1.New, hex.EncodeToString)),
		"filesha256":       f.reading(digest(sha256.New, hex.EncodeToString)),
		"filesha512":       f.reading(digest(sha512.New, hex.EncodeToString)),
		"filebase64sha256": f.reading(digest(sha256.New, inBase64)),
		"filebase64sha512": f.reading(digest(sha512.New, inBase64)),
		"fileexists":       typed(cty.Bool, f.exists, cty.String),
		"fileset":          typed(cty.Set(cty.String), f.set, cty.String, cty.String),
	}
}

func asText(data []byte) (string, error) {
	if !utf8.Valid(data) {
		return "", errors.New("it is not valid UTF-8: read it with filebase64")
	}
	return string(data), nil
}

func digest(newHash func() hash.Hash, encode func([]byte) string) func([]byte) (string, error) {
	return func(data []byte) (string, error) {
		h := newHash()
		_, _ = h.Write(data) // it cannot fail
		return encode(h.Sum(nil)), nil
	}
}

// workingDir is path.cwd.
func workingDir() string {
	dir, _ := os.Getwd() // without one, no absolute path is within the folder
	return filepath.ToSlash(dir)
}

// resolve turns a path as a configuration writes it into a name of the file system.
func (f files) resolve(written string) (string, error) {
	name := path.Clean(filepath.ToSlash(written))
	if within, isWithin := strings.CutPrefix(name+"/", workingDir()+"/"); isWithin && workingDir() != "" {
		name = path.Clean(within)
	}
	if !fs.ValidPath(name) || strings.HasPrefix(name, "~") || filepath.IsAbs(name) {
		return "", fmt.Errorf("the path %q leaves the configuration's files: give it relative to their root", written)
	}
	if f.FS == nil {
		return "", fmt.Errorf("there is no file %q: the step has no Files", written)
	}
	return name, nil
}

func (f files) read(written string) ([]byte, error) {
	name, err := f.resolve(written)
	if err != nil {
		return nil, err
	}
	info, err := fs.Stat(f.FS, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no file exists at %q", written)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%q is no regular file", written)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%q is larger than %d MiB", written, maxFileBytes>>20)
	}
	return fs.ReadFile(f.FS, name)
}

func (f files) reading(result func([]byte) (string, error)) function.Function {
	return typed(cty.String, func(args []cty.Value) (cty.Value, error) {
		data, err := f.read(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		text, err := result(data)
		if err != nil {
			return cty.NilVal, fmt.Errorf("%q: %w", args[0].AsString(), err)
		}
		return cty.StringVal(text), nil
	}, cty.String)
}

// orEmpty is for the functions to which no files are an answer, and no error.
func (f files) orEmpty() files {
	if f.FS == nil {
		return files{embed.FS{}}
	}
	return f
}

func (f files) exists(args []cty.Value) (cty.Value, error) {
	f = f.orEmpty()
	name, err := f.resolve(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	info, err := fs.Stat(f.FS, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cty.False, nil
	case err != nil:
		return cty.NilVal, err
	case !info.Mode().IsRegular():
		return cty.NilVal, fmt.Errorf("%q is no regular file", args[0].AsString())
	}
	return cty.True, nil
}

func (f files) set(args []cty.Value) (cty.Value, error) {
	f = f.orEmpty()
	dir, err := f.resolve(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	pattern, err := f.resolve(path.Join(dir, args[1].AsString()))
	if err != nil {
		return cty.NilVal, err
	}
	matches, err := doublestar.Glob(f.FS, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil {
		return cty.NilVal, fmt.Errorf("the pattern %q: %w", args[1].AsString(), err)
	}
	var names []cty.Value
	for _, match := range matches {
		relative, err := filepath.Rel(dir, match)
		if err != nil {
			return cty.NilVal, err
		}
		names = append(names, cty.StringVal(filepath.ToSlash(relative)))
	}
	return convert.Sequence(cty.Set(cty.String), names), nil
}
