package slab

import "syscall"

func preferHugePages(b []byte) {
	if len(b) > 0 {
		_ = syscall.Madvise(b, syscall.MADV_HUGEPAGE) // a kernel without them refuses, and small pages do as well
	}
}

// populate has the kernel back b with memory. It writes nothing, so it may run while b is in use.
func populate(b []byte) {
	const madvPopulateWrite = 23 // since Linux 5.14; an older kernel refuses, and the pages fault in as usual
	_ = syscall.Madvise(b, madvPopulateWrite)
}
