// Package kernel lets both carriers read busy sockets at their own pace. Go's poller wakes a thread for every packet,
// whether or not a goroutine waits for it, and that costs more than the packet does. So on Linux a socket is taken out of
// that poller and read every few milliseconds, and the kernel says when its bytes really came.
// A client's own socket stays in the poller, and only has its calls made cheaper.
// On other systems a socket stays as it is. The package imports nothing of ours.
package kernel
