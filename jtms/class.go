package jtms

import "strconv"

// Class is how strongly a node is believed. A greater class is stronger.
type Class uint8

// The classes run Out < Default < Priority(1) < … < Priority(MaxPriority) < Monotonic.
const (
	Out       Class = 0 // not believed
	Default   Class = 1
	Monotonic Class = Default + MaxPriority + 1
)

// MaxPriority is the greatest argument of [Priority].
const MaxPriority = 250

// Priority returns the class of priority n. It panics unless n is from 1 to [MaxPriority].
func Priority(n int) Class {
	if n < 1 || n > MaxPriority {
		panic("jtms: priority " + strconv.Itoa(n) + " is not from 1 to 250")
	}
	return Default + Class(n)
}

// Priority returns the number of a class between [Default] and [Monotonic].
func (c Class) Priority() (n int, ok bool) {
	if c <= Default || c >= Monotonic {
		return 0, false
	}
	return int(c - Default), true
}

// String returns "out", "default", "monotonic" or the priority in decimal.
func (c Class) String() string {
	switch c {
	case Out:
		return "out"
	case Default:
		return "default"
	case Monotonic:
		return "monotonic"
	}
	return strconv.Itoa(int(c - Default))
}
