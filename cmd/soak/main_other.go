//go:build !linux

package main

import "log"

func main() {
	log.SetFlags(0)
	log.Fatal("soak: this needs Linux, where it reads the server's memory from /proc")
}
