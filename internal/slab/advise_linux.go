package slab

import "syscall"

func preferHugePages(b []byte) {
	if len(b) > 0 {
		_ = syscall.Madvise(b, syscall.MADV_HUGEPAGE) // a kernel without them refuses, and small pages do as well
	}
}
