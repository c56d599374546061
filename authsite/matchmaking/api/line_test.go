package api

import (
	"errors"
	"testing"
	"time"
)

func TestAPanicInAGroupsWorkFailsItsOtherMembersAndHoldsNone(t *testing.T) {
	var l line[int, int]
	outcomes := make(chan any)
	for i := range maxGroup {
		go func() {
			defer func() {
				if cause := recover(); cause != nil {
					outcomes <- cause
				}
			}()
			_, err := l.share(i, time.Hour, 0, func([]int) ([]int, error) { panic("broken") })
			outcomes <- err
		}()
	}
	failed := 0
	for range maxGroup {
		if err, _ := (<-outcomes).(error); errors.Is(err, errGroupFailed) {
			failed++
		}
	}
	if failed != maxGroup-1 {
		t.Errorf("%d members were told of the failure", failed)
	}
}
