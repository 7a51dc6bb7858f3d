//go:build unix

package clients

import (
	"os"

	"golang.org/x/sys/unix"
)

const executableSuffix = ""

// isReaderClosed reports whether the other end of a pipe or socket is closed.
func isReaderClosed(file *os.File) bool {
	descriptors := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(descriptors, 0)
	return err == nil && descriptors[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
}
