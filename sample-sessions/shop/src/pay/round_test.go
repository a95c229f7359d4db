package pay

import "testing"

func TestDivide(t *testing.T) {
	for amount, want := range map[int64]int64{14: 1, 15: 2, 25: 2, 26: 3} {
		if got := Divide(amount, 10); got != want {
			t.Errorf("Divide(%d, 10) = %d, want %d", amount, got, want)
		}
	}
}
