package binary

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// A network namespace does not cut off the host's Unix sockets, such as Docker's, since
// those are files. A provider only has to accept connections, so a seccomp filter
// refuses each way to make one.

// socketCalls are one architecture's numbers of the system calls. All of these are little-endian.
type socketCalls struct {
	arch                        uint32
	connect, socket, socketpair uint32
	socketcall                  uint32 // which stands for all the others, if there is one
}

const noCall = ^uint32(0)

// architectures has 32-bit ones beside their hosts, which can run such a provider.
var architectures = map[string]socketCalls{
	"amd64":   {arch: unix.AUDIT_ARCH_X86_64, connect: 42, socket: 41, socketpair: 53, socketcall: noCall},
	"386":     {arch: unix.AUDIT_ARCH_I386, connect: 362, socket: 359, socketpair: 360, socketcall: 102},
	"arm64":   {arch: unix.AUDIT_ARCH_AARCH64, connect: 203, socket: 198, socketpair: 199, socketcall: noCall},
	"arm":     {arch: unix.AUDIT_ARCH_ARM, connect: 283, socket: 281, socketpair: 288, socketcall: noCall},
	"riscv64": {arch: unix.AUDIT_ARCH_RISCV64, connect: 203, socket: 198, socketpair: 199, socketcall: noCall},
	"ppc64le": {arch: unix.AUDIT_ARCH_PPC64LE, connect: 328, socket: 326, socketpair: 333, socketcall: 102},
}

// What a filter can load, from struct seccomp_data.
var (
	loadCall           = bpf.LoadAbsolute{Off: 0, Size: 4}
	loadArch           = bpf.LoadAbsolute{Off: 4, Size: 4}
	loadFirstArgument  = bpf.LoadAbsolute{Off: 16, Size: 4}
	loadSecondArgument = bpf.LoadAbsolute{Off: 24, Size: 4}
)

var (
	allow       = bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	unreachable = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENETUNREACH)}
	noSuchCall  = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
)

// ifEqual runs the instructions, which must end in a verdict, if the loaded value is v.
func ifEqual(v uint32, then ...bpf.Instruction) []bpf.Instruction {
	return append([]bpf.Instruction{bpf.JumpIf{Cond: bpf.JumpEqual, Val: v, SkipFalse: uint8(len(then))}}, then...)
}

func (c socketCalls) filter() []bpf.Instruction {
	const (
		x32Flag                         = 0x40000000
		typeMask                        = 0xf
		socketcallConnect, socketcallTo = 3, 11
	)
	// A datagram needs no connection: each names its own address.
	onlyStreams := slices.Concat(
		[]bpf.Instruction{loadFirstArgument},
		ifEqual(unix.AF_UNIX, slices.Concat(
			[]bpf.Instruction{loadSecondArgument, bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: typeMask}},
			ifEqual(unix.SOCK_STREAM, allow),
			[]bpf.Instruction{unreachable},
		)...),
		[]bpf.Instruction{allow},
	)
	multiplexed := slices.Concat(
		[]bpf.Instruction{loadFirstArgument},
		ifEqual(socketcallConnect, unreachable),
		ifEqual(socketcallTo, unreachable),
		[]bpf.Instruction{allow},
	)
	return slices.Concat(
		[]bpf.Instruction{loadCall, bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: ^uint32(x32Flag)}},
		ifEqual(c.connect, unreachable),
		ifEqual(c.socket, onlyStreams...),
		ifEqual(c.socketpair, onlyStreams...),
		ifEqual(c.socketcall, multiplexed...),
		ifEqual(unix.SYS_IO_URING_SETUP, noSuchCall), // its requests would pass by the filter
		[]bpf.Instruction{allow},
	)
}

// forbidConnecting filters the calling thread for good, and each process that it starts.
func forbidConnecting() error {
	if _, isKnown := architectures[runtime.GOARCH]; !isKnown {
		return fmt.Errorf("%w on %s", ErrNeedsNetwork, runtime.GOARCH)
	}
	instructions := []bpf.Instruction{loadArch}
	for _, calls := range architectures {
		instructions = append(instructions, ifEqual(calls.arch, calls.filter()...)...)
	}
	assembled, err := bpf.Assemble(append(instructions, noSuchCall))
	if err != nil {
		return err
	}
	filter := make([]unix.SockFilter, len(assembled))
	for i, raw := range assembled {
		filter[i] = unix.SockFilter{Code: raw.Op, Jt: raw.Jt, Jf: raw.Jf, K: raw.K}
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}

	err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if err == nil {
		_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
		if errno != 0 {
			err = errno
		}
	}
	if err != nil {
		return fmt.Errorf("%w, and could reach this machine's sockets: this system gives no seccomp filter (%w)", ErrNeedsNetwork, err)
	}
	return nil
}
