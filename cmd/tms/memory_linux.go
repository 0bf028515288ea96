package main

import "syscall"

// runtimeReserve is the address space that the Go runtime maps before it has any heap.
const runtimeReserve = 1300 << 20

// addressSpace returns the memory that ulimit -v and -d allow. They count addresses, which
// the runtime never gives back, so what a growing table leaves behind still counts.
func addressSpace() (uint64, error) {
	var all, data syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &all); err != nil {
		return 0, err
	}
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &data); err != nil {
		return 0, err
	}
	return min(max(all.Cur-min(all.Cur, runtimeReserve), all.Cur/8), data.Cur) / 3 * 2, nil
}
