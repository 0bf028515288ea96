package watch

import (
	"errors"

	"golang.org/x/sys/unix"
)

// hasWriter reports whether some process is known to have the file open for writing, which is
// when the kernel refuses a read lease with EAGAIN. Only the file's owner may ask.
func hasWriter(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd) // which ends the lease
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
