package slab

// Reserve makes room in a list for more elements by doubling, which leaves far less garbage
// than append does. Its elements may hold pointers.
func Reserve[S ~[]T, T any](s S, more int) S {
	if len(s)+more > cap(s) {
		return doubled(s, more)
	}
	return s
}

func doubled[S ~[]T, T any](s S, more int) S {
	return append(Make[T](len(s) + max(len(s), more) + 8)[:0], s...)
}

// Emptied returns a list with no elements, and without its memory if a large change grew it.
// Its elements may hold pointers.
func Emptied[S ~[]T, T any](s S) S {
	if cap(s) > 1<<16 {
		return nil
	}
	clear(s)
	return s[:0]
}

// Sized gives a scratch list n elements, whose values are left over, and returns it.
func Sized[T any](s *[]T, n int) []T {
	if n > cap(*s) {
		*s = make([]T, n, n+n/2)
	}
	*s = (*s)[:n]
	return *s
}

// Extended pads a list with zeros to a length of at least n.
func Extended[S ~[]T, T any](s S, n int) S {
	if n > len(s) {
		return append(s, make(S, n-len(s))...)
	}
	return s
}
