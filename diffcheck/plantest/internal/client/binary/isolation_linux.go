package binary

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// isolation gives the provider a process group of its own, so that its children can be
// killed with it, and ends it if we die. Offline, it also gets an empty network namespace.
// A user namespace lets anybody make one, and its socket is a file, which still connects.
func isolation(path string, offline bool) (*syscall.SysProcAttr, error) {
	attributes := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if !offline {
		return attributes, nil
	}
	users, groups := []int{os.Getuid()}, []int{os.Getgid()}
	if os.Geteuid() == 0 {
		// In a user namespace, root has its rights only over the files whose owners are mapped.
		for _, owner := range ownersAlong(path) {
			users, groups = append(users, int(owner.Uid)), append(groups, int(owner.Gid))
		}
	}
	attributes.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET
	attributes.UidMappings, attributes.GidMappings = asThemselves(users), asThemselves(groups)
	return attributes, nil
}

// ownersAlong returns the owners of a file and of its folders, where those keep others out.
func ownersAlong(path string) (owners []*syscall.Stat_t) {
	const othersMayRun = 0o005
	resolved, _ := filepath.EvalSymlinks(path) // the start reports a path that leads nowhere
	for _, name := range []string{path, resolved} {
		for ; name != filepath.Dir(name); name = filepath.Dir(name) {
			var info syscall.Stat_t
			if syscall.Stat(name, &info) == nil && info.Mode&othersMayRun != othersMayRun {
				owners = append(owners, &info)
			}
		}
	}
	return owners
}

func asThemselves(ids []int) (mappings []syscall.SysProcIDMap) {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		mappings = append(mappings, syscall.SysProcIDMap{ContainerID: id, HostID: id, Size: 1})
	}
	return mappings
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
