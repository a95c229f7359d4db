package pay

// Refund returns what to pay back for part of an order.
func Refund(part, whole, captured, refunded int64) int64 {
	return min(Divide(captured*part, whole), captured-refunded)
}
