//go:build !linux

package binary

import (
	"os"
	"syscall"
)

// isolation refuses to run offline: only Linux has network namespaces.
func isolation(_ string, offline bool) (*syscall.SysProcAttr, error) {
	if offline {
		return nil, errNoNamespace
	}
	return nil, nil
}

func lacksNamespace(error, string) bool { return false }

func kill(p *os.Process) { _ = p.Kill() } // it fails only if the process is gone

func forbidConnecting() error { return errNoNamespace }
