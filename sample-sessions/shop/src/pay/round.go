// Package pay taxes, rounds and refunds amounts in minor units.
package pay

// Divide returns amount/by, rounded half to even.
func Divide(amount, by int64) int64 {
	quotient, twice := amount/by, 2*(amount%by)
	if twice > by || twice == by && quotient%2 == 1 {
		quotient++
	}
	return quotient
}

// ToStep rounds to the smallest coin of a market.
func ToStep(amount, step int64) int64 {
	return Divide(amount, step) * step
}
