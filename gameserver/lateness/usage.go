package lateness

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// Usage is what the process has spent since it started.
type Usage struct {
	// CPU is the time on all processors together.
	CPU time.Duration
	// Collector is how long the garbage collector has stopped the process or made its goroutines help, for each processor.
	// It moves only when a collection ends.
	Collector time.Duration
}

// ProcessUsage returns a function that reads this process's usage, for one goroutine. That allocates nothing.
func ProcessUsage() func() Usage {
	samples := []metrics.Sample{{Name: "/cpu/classes/gc/pause:cpu-seconds"}, {Name: "/cpu/classes/gc/mark/assist:cpu-seconds"}}
	return func() Usage {
		metrics.Read(samples)
		seconds := (samples[0].Value.Float64() + samples[1].Value.Float64()) / float64(runtime.GOMAXPROCS(0))
		return Usage{CPU: processTime(), Collector: time.Duration(seconds * float64(time.Second))}
	}
}
