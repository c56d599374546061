// Package rig starts the programs that a benchmark measures, and reads what they use. It needs Linux, and imports nothing of ours.
package rig
