package survey

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/internal/option"
	"github.com/tfsteady/tfsteady/internal/text"
)

// A File is one of Options.Configs.
type File struct{ Name, Text string }

// ReadFiles returns the configuration files, and for each that cannot be read the reason.
func ReadFiles(ctx context.Context, folder fs.FS) (files []File, unread []string, err error) {
	if folder == nil {
		return nil, nil, nil
	}
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil && name == "." {
			return err
		}
		if err != nil {
			unread = append(unread, err.Error())
			return nil
		}
		if entry.IsDir() && entry.Name() == ".terraform" {
			return fs.SkipDir // it holds other people's modules
		}
		file, err := readFile(folder, name, entry)
		if err != nil {
			unread = append(unread, name+": "+err.Error())
		} else if file != nil {
			files = append(files, *file)
		}
		return ctx.Err()
	})
	if err == nil && len(files)+len(unread) == 0 {
		err = errors.New("it has no .tf file")
	}
	if err != nil {
		return nil, nil, option.Invalid(option.Configs, "", err)
	}
	return files, unread, nil
}

// readFile returns nil for what is no configuration.
func readFile(folder fs.FS, name string, entry fs.DirEntry) (*File, error) {
	lower := strings.ToLower(entry.Name())
	// The CLIs pass over hidden files too, such as macOS's ._main.tf.
	if entry.IsDir() || strings.HasPrefix(lower, ".") {
		return nil, nil
	}
	if strings.HasSuffix(lower, ".tf.json") {
		return nil, errors.New("the JSON syntax is not supported")
	}
	if extension := path.Ext(lower); extension != ".tf" && extension != ".tofu" {
		return nil, nil
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	content, err := text.Read(file, config.MaxBytes)
	return &File{Name: name, Text: content}, err
}
