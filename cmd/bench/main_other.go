//go:build !linux

package main

import "log"

func main() {
	log.SetFlags(0)
	log.Fatal("bench: this needs Linux, where it reads each process's CPU time from /proc")
}
