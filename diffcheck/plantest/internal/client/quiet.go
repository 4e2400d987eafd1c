package client

import (
	"bytes"
	"io"
	"log"
	"os"
	"sync"
)

// SDKv2 and most providers write their debug log to the standard logger, which
// under a CLI goes nowhere.
var quiet struct {
	sync.Mutex
	runs int
}

type levelFilter struct{ next io.Writer }

var levels = [][]byte{[]byte("[TRACE]"), []byte("[DEBUG]"), []byte("[INFO]"), []byte("[WARN]"), []byte("[ERR")}

func (f *levelFilter) Write(line []byte) (int, error) {
	for _, level := range levels {
		if bytes.Contains(line[:min(len(line), 200)], level) {
			return len(line), nil
		}
	}
	return f.next.Write(line)
}

// Silence filters the standard logger until the last run calls restore.
func Silence() (restore func()) {
	quiet.Lock()
	defer quiet.Unlock()
	if _, filtered := log.Writer().(*levelFilter); !filtered && os.Getenv("TF_LOG") == "" {
		log.SetOutput(&levelFilter{log.Writer()})
	}
	quiet.runs++
	return func() {
		quiet.Lock()
		defer quiet.Unlock()
		quiet.runs--
		if f, filtered := log.Writer().(*levelFilter); filtered && quiet.runs == 0 {
			log.SetOutput(f.next)
		}
	}
}
