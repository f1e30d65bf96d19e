package main

import (
	"log"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// operation is one call of what is measured.
type operation func() error

// discard drops the result of a call.
func discard[T any](_ T, err error) error { return err }

const sampleTime = 100 * time.Millisecond

// comparison holds the medians over the rounds.
type comparison struct {
	first, second time.Duration
	// ratio is how many times as long the second takes.
	ratio float64
}

// compare takes samples of the two in turns, so that both meet the same machine.
func (r report) compare(first, second operation) (comparison, error) {
	var firsts, seconds, ratios []float64
	for range r.rounds {
		a, err := r.sample(first)
		if err != nil {
			return comparison{}, err
		}
		b, err := r.sample(second)
		if err != nil {
			return comparison{}, err
		}
		firsts, seconds, ratios = append(firsts, a), append(seconds, b), append(ratios, b/a)
	}
	return comparison{rounded(median(firsts)), rounded(median(seconds)), median(ratios)}, nil
}

// sample returns the nanoseconds of one call, garbage collection included.
func (r report) sample(op operation) (float64, error) {
	runtime.GC()
	start, before, calls := time.Now(), r.clock(), 0
	for batch := 1; time.Since(start) < sampleTime; batch += batch/4 + 1 {
		for range batch {
			if err := op(); err != nil {
				return 0, err
			}
		}
		calls += batch
	}
	return float64(r.clock()-before) / float64(calls), nil
}

var started = time.Now()

func wallClock() time.Duration { return time.Since(started) }

// cpuClock is the CPU time of this process, on all its threads.
func cpuClock() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// rounded keeps three digits.
func rounded(nanoseconds float64) time.Duration {
	unit := time.Duration(1)
	for float64(unit)*1000 < nanoseconds {
		unit *= 10
	}
	return time.Duration(nanoseconds).Round(unit)
}
