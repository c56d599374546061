// Package kernel holds what both carriers need of Linux in order to read a busy socket at their own pace:
// a way to wait for it only when they choose, and the time at which its bytes really came.
// It imports nothing of ours, and is empty on other systems.
package kernel
