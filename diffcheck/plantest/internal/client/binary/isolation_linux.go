package binary

import (
	"errors"
	"os"
	"syscall"
)

// isolation gives the provider a process group of its own, so that its children can be
// killed with it, and ends it if we die. Offline, it also gets an empty network namespace.
// A user namespace lets anybody make one, and its socket is a file, which still connects.
func isolation(offline bool) (*syscall.SysProcAttr, error) {
	attributes := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if offline {
		attributes.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
	}
	return attributes, nil
}

// lacksNamespace reports the errors of a system that forbids namespaces.
func lacksNamespace(err error, path string) bool {
	const mayExecute = 1
	if errors.Is(err, syscall.EACCES) {
		return syscall.Access(path, mayExecute) == nil // or else it is the file's own mode
	}
	return errors.Is(err, syscall.EPERM) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.ENOSYS)
}

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) } // it fails only if all are gone
